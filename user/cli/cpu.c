// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdarg.h>

#include "cli/commands.h"
#include "cli/cpu_view.h"
#include "lib/base/escape.h"

#define LABEL_WIDTH 12
#define DETAIL_SIZE 512

static void __printf(2, 3) detail(const char *label, const char *fmt, ...)
{
	char raw[DETAIL_SIZE], text[DETAIL_SIZE];
	va_list args;

	va_start(args, fmt);
	vsnprintf(raw, sizeof(raw), fmt, args);
	va_end(args);
	if (*raw)
		cli_wrap(stdout, printf("  %-*s", LABEL_WIDTH, label),
			 tv_escape(text, sizeof(text), raw));
}

static void pt_details(const struct tv_x86_id *id)
{
	char caps[TV_PT_NR_CAPS * (sizeof(struct tv_pt_field) + sizeof(" =0xffff"))] = "";
	char errata[TV_PT_NR_ERRATA * sizeof("skd007 ")] = "";
	char *end = caps;

	for (unsigned int i = 0; i < TV_PT_NR_CAPS; i++) {
		const struct tv_pt_field *field = tv_pt_field(i);

		if (tv_pt_cap(id, i))
			end += sprintf(end, field->bits > 1 ? "%s=0x%x " : "%s ", field->name,
				       tv_pt_cap(id, i));
	}
	detail("Intel PT", "%s",
	       id->has_pt_regs ? caps : "this dump does not list its capabilities");

	end = errata;
	for (unsigned int i = 0; i < TV_PT_NR_ERRATA; i++) {
		if (tv_pt_has_erratum(id, i))
			end += sprintf(end, "%s ", tv_pt_erratum_name(i));
	}
	detail("PT errata", "%s", errata);
}

static void x86_details(const struct tv_core_type *type)
{
	const struct tv_x86_id *id = &type->id.x86;
	const char *hypervisor = tv_x86_hypervisor(id) ?: id->hypervisor;

	detail("Brand", "%s", id->brand);
	detail("Signature",
	       id->no_stepping ? "family %u, model 0x%02x" : "family %u, model 0x%02x, stepping %u",
	       tv_x86_family(id->signature), tv_x86_model(id->signature),
	       tv_x86_stepping(id->signature));
	detail("Role", "%s", tv_x86_role(id) ?: "");
	if (type->microcode)
		detail("Microcode", "0x%x%s", type->microcode,
		       type->mixed_microcode ? " on some, newer on others" : "");
	if (id->guest)
		detail("Hypervisor", "%s", *hypervisor ? hypervisor : "present");
	if (id->pt)
		pt_details(id);
	else if (id->guest && tv_pt_in_silicon(id))
		detail("Intel PT", "this model has it, but the hypervisor does not show it");
}

static void arm_details(u32 midr)
{
	detail("MIDR", "implementer 0x%02x, part 0x%03x, r%up%u", tv_midr_implementer(midr),
	       tv_midr_part(midr), tv_midr_variant(midr), tv_midr_revision(midr));
}

static void ppc_details(const struct tv_ppc_id *id)
{
	detail("PVR", "version 0x%04x, revision 0x%04x", id->pvr >> 16, id->pvr & 0xffff);
	if (id->architected_pvr)
		detail("Runs as", "%s (architected PVR 0x%08x)",
		       tv_ppc_name(id->architected_pvr) ?: "unknown", id->architected_pvr);
}

static void print_text(const struct tv_cpus *cpus)
{
	cpu_types_print(stdout, cpus, 0);
	for (unsigned int i = 0; i < cpus->nr_types; i++) {
		const struct tv_core_type *type = &cpus->types[i];

		printf("\n%sCPU%s %s%s\n", cli_colour(stdout, COLOUR_BOLD),
		       type->count > 1 ? "s" : "", type->cpus, cli_colour(stdout, COLOUR_NONE));
		if (type->id.arch == TV_ARCH_X86)
			x86_details(type);
		else if (type->id.arch == TV_ARCH_ARM)
			arm_details(type->id.arm.midr);
		else
			ppc_details(&type->id.ppc);
	}
}

static void print_json(const struct tv_cpus *cpus)
{
	static const char sources[][8] = {
		[TV_CPU_LIVE] = "live",	       [TV_CPU_MODULE] = "module",
		[TV_CPU_SAVED] = "saved",      [TV_CPU_CPUINFO] = "cpuinfo",
		[TV_CPU_CPUID_DUMP] = "cpuid",
	};
	struct tv_json json = { .out = stdout };

	tv_json_object(&json, NULL);
	tv_json_string(&json, "source", sources[cpus->source]);
	cpu_types_json(&json, cpus);
	tv_json_object_end(&json);
}

static bool all_known(const struct tv_cpus *cpus)
{
	for (unsigned int i = 0; i < cpus->nr_types; i++) {
		if (!tv_cpu_name(&cpus->types[i].id) && !tv_cpu_core(&cpus->types[i].id))
			return false;
	}
	return true;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "from", required_argument, NULL, 'f' },
		{ "json", no_argument, NULL, 'j' },
		{},
	};
	const char *from = NULL;
	struct tv_error err;
	struct tv_cpus cpus;
	bool json = false;
	int opt, status;

	while ((opt = cli_option(argc, argv, options)) != -1) {
		if (opt == 'f')
			from = optarg;
		else
			json = true;
	}
	if (optind < argc)
		return cli_usage_error("unexpected '%s'; a dump is read with --from FILE",
				       argv[optind]);

	if (from ? tv_cpus_load(&cpus, from, &err) : tv_cpus_live(&cpus, &err))
		return cli_fail(&err);
	if (json)
		print_json(&cpus);
	else
		print_text(&cpus);
	status = all_known(&cpus) ? EXIT_FINE : EXIT_FINDING;
	tv_cpus_free(&cpus);
	return status;
}

const struct command cmd_cpu = {
	.name = "cpu",
	.summary = "tell which CPU each core is",
	.help = "Usage: tracevet cpu [--from FILE] [--json]\n"
		"\n"
		"Groups the CPUs by core type, and names each type and its tracing hardware.\n"
		"It needs neither the module nor any privilege. The exit status is 1 if a core\n"
		"type is unknown to the tables.\n"
		"\n"
		"Options:\n"
		"  --from FILE  read a dump instead of this machine: a saved cpus file or its\n"
		"               directory, /proc/cpuinfo, the output of 'cpuid -r', or an\n"
		"               InstLatx64 or libcpuid dump; - is stdin\n"
		"  --json       print one JSON object\n"
		"\n"
		"Examples:\n"
		"  tracevet cpu\n"
		"  ssh board cat /proc/cpuinfo | tracevet cpu --from -\n"
		"  tracevet cpu --json | jq -r '.core_types[] | select(.pt) | .cpus'\n",
	.run = run,
};
