// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "cli/cpu_view.h"
#include "cli/cli.h"
#include "cli/table.h"

/* Empty where the source cannot tell. */
static void tracing_cell(struct table *table, const struct tv_cpus *cpus,
			 const struct tv_cpu_id *id)
{
	char list[32];

	if (id->arch == TV_ARCH_X86 && !cpus->pt_unknown) {
		table_text(table, id->x86.pt ? "Intel PT" : "none");
	} else if (id->arch == TV_ARCH_ARM && id->arm.has_dfr0) {
		snprintf(list, sizeof(list), "%s%s%s", tv_arm_spe(id->arm.dfr0) ? ", SPE" : "",
			 tv_arm_trace_unit(id->arm.dfr0) ? ", trace unit" : "",
			 tv_arm_trbe(id->arm.dfr0) ? ", TRBE" : "");
		table_text(table, *list ? list + strlen(", ") : "none");
	} else {
		table_text(table, "");
	}
}

/* What a dump would otherwise be taken to say, and does not. */
static const char *caveat(const struct tv_cpus *cpus)
{
	if (cpus->one_id_block)
		return "This dump describes one CPU only, the one that read it: its kernel printed one id block for all. The others may be of another type.";
	if (cpus->pt_unknown)
		return "This dump lacks the line (flags, or CPUID leaf 7) that tells whether there is Intel PT.";
	return NULL;
}

void cpu_types_print(FILE *out, const struct tv_cpus *cpus, unsigned int indent)
{
	static const char *const headings[] = { "CPUS", ">COUNT", "VENDOR",  "NAME",
						"CORE", "ID",	  "TRACING", NULL };
	struct table table;

	table_begin(&table, headings);
	for (unsigned int i = 0; i < cpus->nr_types; i++) {
		const struct tv_core_type *type = &cpus->types[i];

		table_text(&table, type->cpus);
		table_cell(&table, "%u", type->count);
		table_text(&table, tv_cpu_vendor(&type->id) ?: "unknown");
		table_text(&table, tv_cpu_name(&type->id) ?: "unknown");
		table_text(&table, tv_cpu_core(&type->id) ?: "");
		table_cell(&table, "0x%x", tv_cpu_raw_id(&type->id));
		tracing_cell(&table, cpus, &type->id);
	}
	table_end(&table, out, indent);

	if (*cpus->offline)
		fprintf(out, "%*sOffline, so not read: %s\n", (int)indent, "", cpus->offline);
	if (*cpus->unread)
		fprintf(out, "%*s%s: %s\n", (int)indent, "",
			cpus->source == TV_CPU_LIVE ? "Outside this cpuset, so not read" :
						      "Listed, but not described",
			cpus->unread);
	if (caveat(cpus)) {
		fprintf(out, "%*s", (int)indent, "");
		cli_wrap(out, indent, caveat(cpus));
	}
}

static void pt_json(struct tv_json *json, const struct tv_x86_id *id)
{
	tv_json_object(json, "pt");
	for (unsigned int i = 0; i < TV_PT_NR_CAPS; i++) {
		const struct tv_pt_field *field = tv_pt_field(i);

		if (!tv_pt_reg_is_known(id, field->reg))
			continue;
		if (field->bits == 1)
			tv_json_bool(json, field->name, tv_pt_cap(id, i));
		else
			tv_json_u64(json, field->name, tv_pt_cap(id, i));
	}
	for (unsigned int i = 0; i < TV_PT_NR_REGS && tv_pt_reg_is_known(id, i); i++)
		tv_json_hex(json, tv_pt_reg_name(i), id->pt_regs[i]);
	tv_json_array(json, "errata");
	for (unsigned int i = 0; i < TV_PT_NR_ERRATA; i++) {
		if (tv_pt_has_erratum(id, i))
			tv_json_string(json, NULL, tv_pt_erratum_name(i));
	}
	tv_json_array_end(json);
	tv_json_object_end(json);
}

static void x86_json(struct tv_json *json, const struct tv_core_type *type)
{
	const struct tv_x86_id *id = &type->id.x86;

	tv_json_u64(json, "family", tv_x86_family(id->signature));
	tv_json_u64(json, "model", tv_x86_model(id->signature));
	if (!id->no_stepping)
		tv_json_u64(json, "stepping", tv_x86_stepping(id->signature));
	tv_json_string(json, "brand", *id->brand ? id->brand : NULL);
	tv_json_string(json, "role", tv_x86_role(id));
	if (id->has_core_type)
		tv_json_hex(json, "core_type", id->core_type);
	if (type->microcode) {
		tv_json_hex(json, "microcode", type->microcode);
		tv_json_bool(json, "mixed_microcode", type->mixed_microcode);
	}
	tv_json_bool(json, "guest", id->guest);
	tv_json_string(json, "hypervisor", tv_x86_hypervisor(id));
}

static void arm_json(struct tv_json *json, const struct tv_arm_id *id)
{
	tv_json_hex(json, "implementer", tv_midr_implementer(id->midr));
	tv_json_hex(json, "part", tv_midr_part(id->midr));
	tv_json_u64(json, "variant", tv_midr_variant(id->midr));
	tv_json_u64(json, "revision", tv_midr_revision(id->midr));
	if (!id->has_dfr0)
		return;
	tv_json_u64(json, "spe", tv_arm_spe(id->dfr0));
	tv_json_u64(json, "trbe", tv_arm_trbe(id->dfr0));
	tv_json_u64(json, "trace_unit", tv_arm_trace_unit(id->dfr0));
}

static void type_json(struct tv_json *json, const struct tv_core_type *type)
{
	const struct tv_cpu_id *id = &type->id;

	tv_json_object(json, NULL);
	tv_json_string(json, "cpus", type->cpus);
	tv_json_u64(json, "count", type->count);
	tv_json_string(json, "arch", tv_arch_name(id->arch));
	tv_json_string(json, "vendor", tv_cpu_vendor(id));
	tv_json_string(json, "name", tv_cpu_name(id));
	tv_json_string(json, "core", tv_cpu_core(id));
	tv_json_hex(json, "id", tv_cpu_raw_id(id));
	if (tv_cpu_has_pt(id))
		pt_json(json, &id->x86);
	else
		tv_json_null(json, "pt");

	if (id->arch == TV_ARCH_X86)
		x86_json(json, type);
	else if (id->arch == TV_ARCH_ARM)
		arm_json(json, &id->arm);
	else
		tv_json_string(json, "architected", tv_ppc_name(id->ppc.architected_pvr));
	tv_json_object_end(json);
}

void cpu_types_json(struct tv_json *json, const struct tv_cpus *cpus)
{
	tv_json_array(json, "core_types");
	for (unsigned int i = 0; i < cpus->nr_types; i++)
		type_json(json, &cpus->types[i]);
	tv_json_array_end(json);
	tv_json_string(json, "offline", cpus->offline);
	tv_json_string(json, "unread", cpus->unread);
	if (caveat(cpus))
		tv_json_string(json, "note", caveat(cpus));
}
