// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A struct tv_host as a file of records: one for each of its parts, with a key for each member. */
#include <tracevet/record.h>

#include "lib/base/record.h"
#include "lib/cpu/cpus.h"
#include "lib/cpu/mask.h"
#include "lib/host/host.h"

#define FILE_NAME "host"
#define ROW_KEY "part"
#define PMU_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"
#define MAX_FIELDS 12
#define MIN_PAGE_SIZE (4 << 10)
#define MAX_PAGE_SIZE (256 << 10)

struct field {
	char key[20];
	u16 offset;
	u16 text_size; /* 0 for a number */
	bool hex;
};

struct part {
	char name[8];
	u32 offset, size;
	u32 max, count_offset; /* for an array; 0 for a single part */
	struct field fields[MAX_FIELDS + 1];
};

/* clang-format off */
#define OFFSET(part, member) offsetof(struct tv_host_##part, member)
#define SIZE(part, member) sizeof(((struct tv_host_##part *)0)->member)

#define NUMBER(part, member) { #member, OFFSET(part, member), 0, false }
#define TEXT(part, member) { #member, OFFSET(part, member), SIZE(part, member), false }
#define HEX_AS(key, part, member) { #key, OFFSET(part, member), 0, true }
#define HEX(part, member) HEX_AS(member, part, member)

#define PART(part, member) #part, offsetof(struct tv_host, member), sizeof(struct tv_host_##part)
#define SINGLE(part) PART(part, part), 0, 0
#define ARRAY(part, max) PART(part, part##s), max, offsetof(struct tv_host, nr_##part##s)
/* clang-format on */

static const struct part parts[] = {
	{ SINGLE(system),
	  { TEXT(system, machine), TEXT(system, kernel), TEXT(system, hypervisor),
	    NUMBER(system, nr_cpus), NUMBER(system, no_sysfs), NUMBER(system, kvm_intel),
	    NUMBER(system, kpti), NUMBER(system, disable_irq), NUMBER(system, spe_device),
	    NUMBER(system, spe_driver), NUMBER(system, coresight_device) } },
	{ SINGLE(access),
	  { NUMBER(access, paranoid), NUMBER(access, user_namespace), NUMBER(access, cap_sys_admin),
	    NUMBER(access, cap_perfmon), NUMBER(access, cap_ipc_lock),
	    NUMBER(access, namespace_caps), NUMBER(access, filter_errno),
	    NUMBER(access, open_errno), TEXT(access, security_label), HEX(access, regs),
	    HEX(access, pmu_regs) } },
	{ SINGLE(memory),
	  { NUMBER(memory, page_size), NUMBER(memory, mlock_kb), NUMBER(memory, memlock_kb),
	    NUMBER(memory, taken_kb), NUMBER(memory, available_kb), NUMBER(memory, aux_mapped) } },
	{ SINGLE(module),
	  { NUMBER(module, loaded), NUMBER(module, installed), NUMBER(module, no_support),
	    NUMBER(module, loading_disabled), NUMBER(module, signature_needed),
	    TEXT(module, lockdown) } },
	{ ARRAY(core, TV_HOST_MAX_CORES),
	  { TEXT(core, cpus), TEXT(core, name), TEXT(core, vendor), HEX(core, id), NUMBER(core, pt),
	    HEX_AS(pt_0_ebx, core, pt_regs[TV_PT_0_EBX]),
	    HEX_AS(pt_0_ecx, core, pt_regs[TV_PT_0_ECX]),
	    HEX_AS(pt_1_eax, core, pt_regs[TV_PT_1_EAX]),
	    HEX_AS(pt_1_ebx, core, pt_regs[TV_PT_1_EBX]) } },
	{ ARRAY(trace, TV_HOST_MAX_TRACES),
	  { TEXT(trace, pmu), NUMBER(trace, core), NUMBER(trace, pmu_cpus),
	    NUMBER(trace, unreachable), NUMBER(trace, unsafe), NUMBER(trace, open_errno),
	    NUMBER(trace, map_errno), NUMBER(trace, bytes), NUMBER(trace, items),
	    NUMBER(trace, errors) } },
	{ ARRAY(holder, TV_HOST_MAX_HOLDERS),
	  { NUMBER(holder, pid), NUMBER(holder, uid), TEXT(holder, name), NUMBER(holder, seen) } },
};

static void write_part(FILE *out, const struct part *part, const char *base)
{
	char quoted[TV_QUOTED_SIZE(TV_HOST_CPUS_SIZE)];

	fprintf(out, ROW_KEY "=%s", part->name);
	for (const struct field *field = part->fields; *field->key; field++) {
		const void *member = base + field->offset;

		if (field->text_size)
			fprintf(out, " %s=%s", field->key, tv_quote(quoted, member));
		else
			fprintf(out, field->hex ? " %s=0x%llx" : " %s=%lld", field->key,
				*(const s64 *)member);
	}
	putc('\n', out);
}

void tv_host_write(FILE *out, const struct tv_host *host)
{
	const char *base = (const char *)host;
	unsigned int nr_records = 0;

	fprintf(out, TV_HEADER_FMT "\n", FILE_NAME, TV_FORMAT_VERSION);
	for (const struct part *part = parts; part < parts + ARRAY_SIZE(parts); part++) {
		const unsigned int count =
			part->max ? *(const unsigned int *)(base + part->count_offset) : 1;

		for (unsigned int i = 0; i < count; i++, nr_records++)
			write_part(out, part, base + part->offset + i * part->size);
	}
	fprintf(out, TV_TRAILER_FMT, FILE_NAME, nr_records);
}

static int parse_field(const struct tv_record *rec, const struct field *field, void *member,
		       struct tv_error *err)
{
	const char *value = tv_record_get(rec, field->key);

	if (!value)
		return 0;
	if (field->text_size)
		return tv_record_string(rec, field->key, member, field->text_size, err);
	if (strcmp(value, "-1") != 0)
		return tv_record_u64(rec, field->key, member, err);
	*(s64 *)member = -1;
	return 0;
}

static int parse_part(struct tv_host *host, const struct tv_record *rec, const struct part *part,
		      struct tv_error *err)
{
	char *base = (char *)host + part->offset;

	if (part->max) {
		unsigned int *count = (unsigned int *)((char *)host + part->count_offset);

		if (*count == part->max)
			return tv_text_fail(rec->text, err, "more than %u of part=%s", part->max,
					    part->name);
		base += (*count)++ * part->size;
	}
	for (const struct field *field = part->fields; *field->key; field++) {
		if (parse_field(rec, field, base + field->offset, err))
			return -1;
	}
	return 0;
}

/* A description may leave these out. The sysctl's default, 512 KiB and a page, tells the page. */
static void complete(struct tv_host *host)
{
	struct tv_host_memory *memory = &host->memory;

	if (!host->system.nr_cpus)
		host->system.nr_cpus = 1;
	if (!memory->page_size && (memory->mlock_kb == 512 + 16 || memory->mlock_kb == 512 + 64))
		memory->page_size = (memory->mlock_kb - 512) << 10;
	if (!memory->page_size)
		memory->page_size = MIN_PAGE_SIZE;
}

static int validate_sizes(const struct tv_host *host, const char *name, struct tv_error *err)
{
	const s64 page = host->memory.page_size;

	if ((u64)host->system.nr_cpus > TV_KERNEL_MAX_CPUS)
		return tv_fail(err, "%s: nr_cpus=%lld is more than Linux can have", name,
			       host->system.nr_cpus);
	if (page < MIN_PAGE_SIZE || page > MAX_PAGE_SIZE || page & (page - 1))
		return tv_fail(err, "%s: page_size=%lld is no size of a page", name, page);
	return 0;
}

/* Lists of CPUs and names of PMUs end up in commands that the reader is told to run. */
static int validate(const struct tv_host *host, const char *name, struct tv_error *err)
{
	if (tv_arch_of_machine(host->system.machine) == TV_NR_ARCHS)
		return tv_fail(err, "%s: machine=%s is not x86, Arm or POWER", name,
			       host->system.machine);
	if (!host->nr_cores)
		return tv_fail(err, "%s: there is no part=core", name);
	for (unsigned int i = 0; i < host->nr_cores; i++) {
		const char *cpus = host->cores[i].cpus;

		if (!*cpus || cpus[strspn(cpus, "0123456789,-")])
			return tv_fail(err, "%s: cpus=%.40s is no list of CPUs", name, cpus);
	}
	for (unsigned int i = 0; i < host->nr_traces; i++) {
		const struct tv_host_trace *trace = &host->traces[i];

		if ((u64)trace->core >= host->nr_cores)
			return tv_fail(err, "%s: a trace is on core=%lld, which is not described",
				       name, trace->core);
		if (tv_tracer_of(trace->pmu) == TV_NR_TRACERS ||
		    trace->pmu[strspn(trace->pmu, PMU_LETTERS)])
			return tv_fail(err, "%s: pmu=%s is no tracing PMU", name, trace->pmu);
	}
	return validate_sizes(host, name, err);
}

int tv_host_parse(struct tv_host *host, struct tv_text *text, struct tv_error *err)
{
	struct tv_record rec;
	int ret;

	memset(host, 0, sizeof(*host));
	if (tv_record_begin(&rec, text, FILE_NAME, ROW_KEY, err))
		return -1;
	while ((ret = tv_record_next(&rec, err)) > 0) {
		for (const struct part *part = parts; part < parts + ARRAY_SIZE(parts); part++) {
			if (!strcasecmp(tv_record_get(&rec, ROW_KEY), part->name) &&
			    parse_part(host, &rec, part, err))
				return -1;
		}
	}
	complete(host);
	return ret ? ret : validate(host, text->name, err);
}
