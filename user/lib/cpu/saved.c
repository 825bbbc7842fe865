// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The cpus file. Only raw numbers are read back; names come from this program's own tables. */
#include <stdint.h>

#include <tracevet/cpu_record.h>

#include "lib/base/record.h"
#include "lib/cpu/reader.h"

/* Takes a record's values one after another, and remembers whether any was bad. */
struct fields {
	struct tv_record rec;
	struct tv_error *err;
	int ret;
};

static bool has(const struct fields *f, const char *key)
{
	return tv_record_get(&f->rec, key);
}

static u64 number(struct fields *f, const char *key, u64 max)
{
	u64 value = 0;

	if (!f->ret)
		f->ret = tv_record_u64(&f->rec, key, &value, f->err);
	if (value > max)
		f->ret = tv_text_fail(f->rec.text, f->err, "%s=%#llx is out of range", key, value);
	return value;
}

static u64 optional(struct fields *f, const char *key, u64 max)
{
	return has(f, key) ? number(f, key, max) : 0;
}

static void string(struct fields *f, const char *key, char *buf, size_t size)
{
	if (!f->ret && has(f, key))
		f->ret = tv_record_string(&f->rec, key, buf, size, f->err);
}

static void read_x86(struct fields *f, struct tv_x86_id *id)
{
	char vendor[sizeof(id->vendor)] = "";

	id->signature = number(f, "id", UINT32_MAX);
	id->no_stepping = optional(f, "no_stepping", 1);
	string(f, "vendor", vendor, sizeof(vendor));
	tv_x86_set_vendor(id, vendor, sizeof(vendor));
	string(f, "brand", id->brand, sizeof(id->brand));
	id->has_core_type = has(f, "core_type");
	id->core_type = optional(f, "core_type", UINT32_MAX);
	id->hybrid = id->has_core_type && number(f, "hybrid", 1);
	id->guest = number(f, "guest", 1);
	string(f, "hypervisor_id", id->hypervisor, sizeof(id->hypervisor));
	id->pt = number(f, "pt", 1);
	id->has_pt_regs = id->pt && has(f, tv_pt_reg_name(TV_PT_0_EBX));
	id->no_pt_subleaf = id->has_pt_regs && !has(f, tv_pt_reg_name(TV_PT_1_EAX));
	for (unsigned int i = 0; i < TV_PT_NR_REGS && tv_pt_reg_is_known(id, i); i++)
		id->pt_regs[i] = number(f, tv_pt_reg_name(i), UINT32_MAX);
}

static void read_id(struct fields *f, struct tv_cpu_id *id)
{
	const char *arch = tv_record_get(&f->rec, "arch");

	tv_cpu_id_init(id, arch ? tv_arch_of_machine(arch) : TV_NR_ARCHS);
	switch (id->arch) {
	case TV_ARCH_X86:
		read_x86(f, &id->x86);
		break;
	case TV_ARCH_ARM:
		id->arm.midr = number(f, "id", UINT32_MAX);
		id->arm.has_dfr0 = has(f, "dfr0");
		id->arm.dfr0 = optional(f, "dfr0", UINT64_MAX);
		break;
	case TV_ARCH_PPC:
		id->ppc.pvr = number(f, "id", UINT32_MAX);
		id->ppc.architected_pvr = optional(f, "architected_pvr", UINT32_MAX);
		break;
	default:
		f->ret = arch ? tv_text_fail(f->rec.text, f->err, "unsupported architecture %.40s",
					     arch) :
				tv_text_fail(f->rec.text, f->err, "arch= is missing");
	}
}

static int read_cpu(struct tv_cpus *cpus, struct fields *f)
{
	const char *state = tv_record_get(&f->rec, "state");
	const u64 cpu = number(f, "cpu", UINT64_MAX);
	const u32 microcode = optional(f, "microcode", UINT32_MAX);
	struct tv_cpu_id id;
	int ret;

	if (!state)
		read_id(f, &id);
	if (f->ret)
		return -1;
	if (!state)
		ret = tv_cpus_add(cpus, cpu, &id, microcode, f->err);
	else if (!strcasecmp(state, TV_CPU_OFFLINE))
		ret = tv_cpus_add_unknown(cpus, cpu, TV_SLOT_OFFLINE, f->err);
	else
		ret = tv_cpus_add_unknown(cpus, cpu, TV_SLOT_UNREAD, f->err);
	return ret ? tv_text_fail(f->rec.text, f->err, "%s", f->err->text) : 0;
}

int tv_read_saved(struct tv_cpus *cpus, struct tv_text *text, struct tv_error *err)
{
	struct fields f = { .err = err };
	int ret;

	cpus->source = TV_CPU_SAVED;
	if (tv_record_begin(&f.rec, text, TV_CPUS_FILE, "cpu", err))
		return -1;
	while ((ret = tv_record_next(&f.rec, err)) > 0) {
		if (read_cpu(cpus, &f))
			return -1;
	}
	return ret;
}

static void write_cpu(FILE *out, const struct tv_cpus *cpus, unsigned int cpu)
{
	const struct tv_cpu_slot *slot = &cpus->slots[cpu];
	const struct tv_cpu_id *id;

	if (slot->state < TV_SLOT_FIRST_TYPE) {
		tv_print_cpu_state(out, cpu,
				   slot->state == TV_SLOT_OFFLINE ? TV_CPU_OFFLINE : TV_CPU_UNREAD);
		return;
	}
	id = &cpus->types[slot->state - TV_SLOT_FIRST_TYPE].id;
	if (id->arch == TV_ARCH_X86)
		tv_print_x86(out, cpu, &id->x86, slot->microcode);
	else if (id->arch == TV_ARCH_ARM)
		tv_print_arm(out, cpu, &id->arm);
	else
		tv_print_ppc(out, cpu, &id->ppc);
}

void tv_cpus_write(FILE *out, const struct tv_cpus *cpus)
{
	unsigned int nr_records = 0;

	fprintf(out, TV_HEADER_FMT "\n", TV_CPUS_FILE, TV_FORMAT_VERSION);
	for (unsigned int cpu = 0; cpu < cpus->nr_slots; cpu++) {
		if (cpus->slots[cpu].state == TV_SLOT_ABSENT)
			continue;
		write_cpu(out, cpus, cpu);
		nr_records++;
	}
	fprintf(out, TV_TRAILER_FMT, TV_CPUS_FILE, nr_records);
}
