// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Properties of the readers, over random machines in every format. */
#include "../tools/machine.h"
#include "lib/cpu/cpus.h"

#define ROUNDS 180
#define MAX_CPUS 24
#define CUTS 10

struct machine {
	enum format format;
	struct kind kinds[MACHINE_MAX_KINDS];
	int kind_of[MAX_CPUS]; /* -1 for a CPU that the dump leaves out */
	char *dump;
	size_t size;
};

static void make_machine(struct machine *m, u64 *seed)
{
	FILE *out = open_memstream(&m->dump, &m->size);

	make_kinds(m->kinds, m->format, seed);
	for (u32 cpu = 0; cpu < MAX_CPUS; cpu++) {
		const bool left_out = cpu < MAX_CPUS - 1 && !random_below(seed, 3);

		m->kind_of[cpu] = left_out ? -1 : (int)random_below(seed, MACHINE_MAX_KINDS);
		if (!left_out)
			write_cpu(out, m->format, cpu, &m->kinds[m->kind_of[cpu]]);
	}
	fclose(out);
}

static int parse(struct tv_cpus *cpus, const char *bytes, size_t size, struct tv_error *err)
{
	struct tv_text text;
	int ret;

	check(!tv_text_copy(&text, bytes, size, "dump", err));
	ret = tv_cpus_parse(cpus, &text, err);
	tv_text_free(&text);
	return ret;
}

static void check_identity(const struct machine *m, const struct tv_cpu_id *id, u32 cpu)
{
	const struct kind *kind;

	check(cpu < MAX_CPUS && m->kind_of[cpu] >= 0);
	kind = &m->kinds[m->kind_of[cpu]];
	check_eq(tv_cpu_raw_id(id), kind->id);
	if (m->format > FORMAT_X86)
		return;
	check_str(id->x86.vendor, "GenuineIntel");
	check_str(id->x86.brand, "Made-up CPU @ 1.00GHz");
	check_eq(id->x86.pt, kind->pt);
	if (m->format == FORMAT_X86)
		return;
	check_eq(id->x86.core_type, kind->core_type);
	check_eq(id->x86.pt_regs[TV_PT_0_ECX], kind->pt ? kind->pt_ecx : 0);
	check_eq(tv_pt_cap(&id->x86, TV_PT_CAP_num_address_ranges), kind->pt ? 2 : 0);
}

/* Checks each CPU that @cpus describes, and returns them as a mask. */
static u32 check_described(const struct machine *m, const struct tv_cpus *cpus)
{
	u32 all = 0;

	for (u32 i = 0; i < cpus->nr_types; i++) {
		u32 mask = 0;

		for (char *p = cpus->types[i].cpus; *p; p += *p == ',') {
			u32 cpu = strtoul(p, &p, 10);
			const u32 last = *p == '-' ? strtoul(p + 1, &p, 10) : cpu;

			for (; cpu <= last; cpu++) {
				check_identity(m, &cpus->types[i].id, cpu);
				mask |= 1U << cpu;
			}
		}
		check_eq(__builtin_popcount(mask), cpus->types[i].count);
		check(!(all & mask));
		all |= mask;
	}
	return all;
}

static void check_whole(const struct machine *m, const char *bytes, size_t size)
{
	u32 listed = 0, kinds = 0;
	struct tv_error err;
	struct tv_cpus cpus;

	for (u32 cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (m->kind_of[cpu] >= 0) {
			listed |= 1U << cpu;
			kinds |= 1U << m->kind_of[cpu];
		}
	}
	check_that(!parse(&cpus, bytes, size, &err), "%s", err.text);
	check_eq(check_described(m, &cpus), listed);
	check_eq(cpus.nr_types, __builtin_popcount(kinds));
	tv_cpus_free(&cpus);
}

static void a_cpus_file_says_the_same(const struct machine *m)
{
	struct tv_error err;
	struct tv_cpus cpus;
	size_t size;
	char *saved;
	FILE *out = open_memstream(&saved, &size);

	check(!parse(&cpus, m->dump, m->size, &err));
	tv_cpus_write(out, &cpus);
	fclose(out);
	check_whole(m, saved, size);
	tv_cpus_free(&cpus);
	free(saved);
}

static void a_paste_says_the_same(const struct machine *m, u64 *seed)
{
	static const char *const endings[] = { "\r\n", "\r", " \n", "\n\n", "\n> ", "\n    " };
	const char *ending = endings[random_below(seed, ARRAY_SIZE(endings))];
	size_t size;
	char *pasted;
	FILE *out = open_memstream(&pasted, &size);

	fprintf(out, "\xef\xbb\xbfroot@host:~# cat dump # CPU 7%s", ending);
	for (const char *p = m->dump; *p; p++) {
		if (*p == '\n')
			fputs(ending, out);
		else
			fputs(*p == '\t' ? "  " : (char[2]){ *p }, out);
	}
	fputs("root@host:~# ", out);
	fclose(out);
	check_whole(m, pasted, size);
	free(pasted);
}

/* After one whole CPU, a dump that stops anywhere is refused or says nothing false. */
static void a_cut_copy_never_lies(const struct machine *m, u64 *seed)
{
	for (int i = 0; i < CUTS; i++) {
		const size_t size = m->size / 2 + random_below(seed, m->size / 2);
		struct tv_error err;
		struct tv_cpus cpus;

		if (parse(&cpus, m->dump, size, &err))
			check_that(!strncmp(err.text, "dump:", 5), "%s", err.text);
		else
			check_described(m, &cpus);
		tv_cpus_free(&cpus);
	}
}

int main(void)
{
	u64 seed = 1;

	for (int round = 0; round < ROUNDS; round++) {
		struct machine m = { .format = round % NR_FORMATS };

		make_machine(&m, &seed);
		check_whole(&m, m.dump, m.size);
		a_cpus_file_says_the_same(&m);
		a_paste_says_the_same(&m, &seed);
		a_cut_copy_never_lies(&m, &seed);
		free(m.dump);
	}
	return 0;
}
