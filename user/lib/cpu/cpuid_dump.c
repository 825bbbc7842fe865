// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Raw register dumps. They differ only in how a line is spelt:
 *
 *	cpuid -r	CPU 0:
 *			   0x00000014 0x01: eax=0x02490002 ebx=0x003f3fff ecx=0x00000000 edx=0x00000000
 *	InstLatx64	------[ Logical CPU #0 ]------		(and other headings with "CPU #")
 *			CPUID 00000014: 02490002-003F3FFF-00000000-00000000 [SL 01]
 *	libcpuid	_________________ Logical CPU #0 _________________
 *			intel_fn14h[1]=02490002 003f3fff 00000000 00000000
 *			arm_midr=00000000411fd070
 *
 * Leaf 0 starts a CPU. Its leaves are kept until the next one starts, and then answer the same
 * questions that a live CPU is asked.
 */
#include "lib/cpu/reader.h"

#define NO_NUMBER (~0U)
#define REG_DIGITS 8

struct leaf {
	u32 number;
	u32 subleaf; /* NO_NUMBER where the line does not say */
};

/* All that tv_cpuid_identify() may ask for. */
static const struct leaf wanted[] = {
	{ 0, 0 },
	{ 1, 0 },
	{ TV_LEAF_FEATURES, 0 },
	{ TV_LEAF_PT, 0 },
	{ TV_LEAF_PT, 1 },
	{ TV_LEAF_INTEL_CORE_TYPE, 0 },
	{ TV_LEAF_HYPERVISOR, 0 },
	{ TV_LEAF_NEXT_HYPERVISOR, 0 },
	{ TV_LEAF_EXTENDED, 0 },
	{ TV_LEAF_BRAND, 0 },
	{ TV_LEAF_BRAND + 1, 0 },
	{ TV_LEAF_BRAND + 2, 0 },
	{ TV_LEAF_AMD_CORE_TYPE, 0 },
};

struct dump {
	struct tv_cpus *cpus;
	struct tv_text *text;
	u32 heading; /* the CPU number in a heading that no CPU has yet taken */
	u32 origin; /* what the headings call the first CPU */
	u32 cpu, next_cpu;
	struct leaf last;
	/* Masks over wanted[]: this CPU has it, was asked for it in vain; an earlier CPU had it. */
	u32 present, missed, usual;
	struct tv_cpuid_regs regs[ARRAY_SIZE(wanted)];
};

static int wanted_index(u32 leaf, u32 subleaf)
{
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		if (wanted[i].number == leaf && wanted[i].subleaf == subleaf)
			return i;
	}
	return -1;
}

static u32 wanted_bit(u32 leaf)
{
	return 1U << wanted_index(leaf, 0);
}

static bool query(void *ctx, u32 leaf, u32 subleaf, struct tv_cpuid_regs *regs)
{
	struct dump *dump = ctx;
	const int i = wanted_index(leaf, subleaf);

	*regs = (struct tv_cpuid_regs){};
	if (i < 0)
		return false;
	if (!(dump->present >> i & 1)) {
		dump->missed |= 1U << i;
		return false;
	}
	*regs = dump->regs[i];
	return true;
}

/* Takes exactly eight digits, so that a number that was cut short is noticed. */
static bool take_reg(const char **text, u32 *value)
{
	const char *digits = tv_after(*text, "0x") ?: *text;

	return tv_take_number(text, 16, value) && *text - digits == REG_DIGITS;
}

static const char *parse_libcpuid_leaf(const char *line, struct leaf *leaf)
{
	static const struct {
		char name[20];
		u32 leaf;
		bool by_subleaf;
	} arrays[] = {
		{ "basic_cpuid[", 0, false },
		{ "ext_cpuid[", TV_LEAF_EXTENDED, false },
		{ "intel_fn14h[", TV_LEAF_PT, true },
		{ "amd_fn80000026h[", TV_LEAF_AMD_CORE_TYPE, true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(arrays); i++) {
		const char *p = tv_after(line, arrays[i].name);
		u32 index;

		if (!p || !tv_take_number(&p, 10, &index))
			continue;
		leaf->number = arrays[i].leaf + (arrays[i].by_subleaf ? 0 : index);
		leaf->subleaf = arrays[i].by_subleaf ? index : 0;
		return tv_after(p, "]");
	}
	return NULL;
}

/* If @line has a leaf, says which and returns where its registers start. */
static const char *parse_leaf(const char *line, struct leaf *leaf)
{
	const char *p = tv_after(line, "cpuid");

	leaf->subleaf = NO_NUMBER;
	if (p) {
		p = tv_skip_blanks(p);
		return take_reg(&p, &leaf->number) ? p : NULL;
	}
	if (!tv_after(line, "0x"))
		return parse_libcpuid_leaf(line, leaf);
	if (!take_reg(&line, &leaf->number))
		return NULL;
	line = tv_skip_blanks(line);
	if (*line != ':' && !tv_take_number(&line, 16, &leaf->subleaf))
		return NULL;
	return *line == ':' ? line : NULL;
}

/* Returns what follows the four registers, or NULL. */
static const char *parse_regs(const char *p, struct tv_cpuid_regs *regs)
{
	static const char labels[][5] = { "eax=", "ebx=", "ecx=", "edx=" };
	u32 *const values[] = { &regs->eax, &regs->ebx, &regs->ecx, &regs->edx };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		p += strspn(p, " \t:=-");
		p = tv_after(p, labels[i]) ?: p;
		if (!take_reg(&p, values[i]))
			return NULL;
	}
	return p;
}

bool tv_is_cpuid_dump_line(const char *line)
{
	struct tv_cpuid_regs regs;
	struct leaf leaf;
	const char *p = parse_leaf(line, &leaf);

	return p ? parse_regs(p, &regs) : tv_after(line, "arm_midr=");
}

static void parse_heading(struct dump *dump, const char *line)
{
	const char *hash = strchr(line, '#');
	const char *p = hash ? hash + 1 : tv_after(line, "cpu ");
	u32 number;

	if (!p || !tv_take_number(&p, 10, &number))
		return;
	if (hash ? !strcasestr(line, "cpu #") && !tv_after(line, "cpu#") : strcmp(p, ":") != 0)
		return;
	/* Older reports with the heading "CPUID Registers (CPU #1):" count from one. */
	if (!dump->next_cpu && tv_after(line, "cpuid registers ("))
		dump->origin = number > 0;
	dump->heading = number - dump->origin;
}

static int add_cpu(struct dump *dump, const struct tv_cpu_id *id, struct tv_error *err)
{
	if (id ? tv_cpus_add(dump->cpus, dump->cpu, id, 0, err) :
		 tv_cpus_add_unknown(dump->cpus, dump->cpu, TV_SLOT_UNREAD, err))
		return tv_text_fail(dump->text, err, "%s", err->text);
	return 0;
}

static int end_cpu(struct dump *dump, struct tv_error *err)
{
	struct tv_cpu_id id;
	u32 lacking;

	if (!dump->present)
		return 0;
	tv_cpu_id_init(&id, TV_ARCH_X86);
	dump->missed = 0;
	tv_cpuid_identify(&id.x86, query, dump);
	lacking = dump->missed & (dump->usual | wanted_bit(1));
	dump->cpus->pt_unknown |= dump->missed & wanted_bit(TV_LEAF_FEATURES);
	dump->usual |= dump->present;
	dump->present = 0;

	/* libcpuid writes zeros for a CPU that it could not run on. */
	if (!*id.x86.vendor && !id.x86.signature)
		return add_cpu(dump, NULL, err);
	if (lacking)
		return tv_text_fail(dump->text, err, "cut short: CPU %u lacks CPUID leaf 0x%x",
				    dump->cpu, wanted[__builtin_ctz(lacking)].number);
	return add_cpu(dump, &id, err);
}

static int start_cpu(struct dump *dump, struct tv_error *err)
{
	if (end_cpu(dump, err))
		return -1;
	dump->cpu = dump->heading != NO_NUMBER ? dump->heading : dump->next_cpu;
	dump->next_cpu = dump->cpu + 1;
	dump->heading = NO_NUMBER;
	return 0;
}

/* InstLatx64 gives the subleaf after the registers or, in older dumps, by repeating the leaf. */
static u32 implied_subleaf(const struct dump *dump, u32 leaf, const char *rest)
{
	const char *tag = tv_after(tv_skip_blanks(rest), "[sl ");
	u32 subleaf;

	if (tag && tv_take_number(&tag, 16, &subleaf))
		return subleaf;
	return leaf && leaf == dump->last.number ? dump->last.subleaf + 1 : 0;
}

static int read_leaf(struct dump *dump, struct leaf leaf, const char *rest, struct tv_error *err)
{
	struct tv_cpuid_regs regs;
	int i;

	if (wanted_index(leaf.number, 0) < 0)
		return 0;
	rest = parse_regs(rest, &regs);
	if (!rest)
		return tv_text_fail(dump->text, err,
				    "CPUID leaf 0x%x needs four registers of eight hex digits",
				    leaf.number);
	if (leaf.subleaf == NO_NUMBER)
		leaf.subleaf = implied_subleaf(dump, leaf.number, rest);
	dump->last = leaf;

	i = wanted_index(leaf.number, leaf.subleaf);
	if (i == 0 && start_cpu(dump, err))
		return -1;
	if (i > 0 && !dump->present)
		return tv_text_fail(dump->text, err, "cut short: CPUID leaf 0 should come first");
	/* libcpuid lists some leaves twice, and fills subleaves that it did not read with zeros. */
	if (i < 0 || dump->present >> i & 1 || (leaf.subleaf && !regs.eax && !regs.ebx))
		return 0;
	dump->regs[i] = regs;
	dump->present |= 1U << i;
	return 0;
}

/* The other ID registers in such a dump are the kernel's sanitised ones, which hide tracing. */
static int read_midr(struct dump *dump, const char *value, struct tv_error *err)
{
	const size_t digits = strlen(value);
	struct tv_cpu_id id;

	if (digits < REG_DIGITS || digits % REG_DIGITS || !tv_cpu_id_parse(&id, TV_ARCH_ARM, value))
		return tv_text_fail(dump->text, err, "arm_midr=%.40s is not a MIDR", value);
	if (start_cpu(dump, err))
		return -1;
	return add_cpu(dump, id.arm.midr ? &id : NULL, err);
}

static int read_line(struct dump *dump, const char *line, struct tv_error *err)
{
	struct leaf leaf;
	const char *rest = parse_leaf(line, &leaf);

	if (rest)
		return read_leaf(dump, leaf, rest, err);
	rest = tv_after(line, "arm_midr=");
	if (rest)
		return read_midr(dump, rest, err);
	parse_heading(dump, line);
	return 0;
}

int tv_read_cpuid_dump(struct tv_cpus *cpus, struct tv_text *text, struct tv_error *err)
{
	struct dump dump = { .cpus = cpus, .text = text, .heading = NO_NUMBER };
	const char *line;

	cpus->source = TV_CPU_CPUID_DUMP;
	while ((line = tv_text_line(text))) {
		if (read_line(&dump, tv_skip_margin(line), err))
			return -1;
	}
	return end_cpu(&dump, err);
}
