// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * /proc/cpuinfo. A "processor : N" line starts each CPU's block; blank lines mean nothing, since
 * pasting loses them. Arm kernels before 3.8 (3.19 for arm64) list the processors first, or none
 * if there is only one, and then give one block of ids: that of the CPU that read the file.
 */
#include "lib/cpu/reader.h"

enum field {
	X86_VENDOR,
	X86_FAMILY,
	X86_MODEL,
	X86_BRAND,
	X86_STEPPING,
	X86_MICROCODE,
	X86_FLAGS,
	X86_AFTER_FLAGS,
	ARM_IMPLEMENTER,
	ARM_ARCH,
	ARM_VARIANT,
	ARM_PART,
	ARM_REVISION,
	PPC_CPU,
	PPC_REVISION,
	NR_FIELDS,
};

enum need {
	OPTIONAL,
	LIKE_THE_REST, /* a block that lacks what an earlier one had was cut short */
	REQUIRED,
};

static const struct {
	char key[20];
	u8 arch, need;
} fields[NR_FIELDS] = {
	[X86_VENDOR] = { "vendor_id", TV_ARCH_X86, REQUIRED },
	[X86_FAMILY] = { "cpu family", TV_ARCH_X86, REQUIRED },
	[X86_MODEL] = { "model", TV_ARCH_X86, REQUIRED },
	[X86_BRAND] = { "model name", TV_ARCH_X86, LIKE_THE_REST },
	[X86_STEPPING] = { "stepping", TV_ARCH_X86, REQUIRED },
	[X86_MICROCODE] = { "microcode", TV_ARCH_X86, OPTIONAL },
	[X86_FLAGS] = { "flags", TV_ARCH_X86, LIKE_THE_REST },
	[X86_AFTER_FLAGS] = { "bogomips", TV_ARCH_X86, LIKE_THE_REST },
	[ARM_IMPLEMENTER] = { "cpu implementer", TV_ARCH_ARM, REQUIRED },
	[ARM_ARCH] = { "cpu architecture", TV_ARCH_ARM, OPTIONAL },
	[ARM_VARIANT] = { "cpu variant", TV_ARCH_ARM, REQUIRED },
	[ARM_PART] = { "cpu part", TV_ARCH_ARM, REQUIRED },
	[ARM_REVISION] = { "cpu revision", TV_ARCH_ARM, REQUIRED },
	[PPC_CPU] = { "cpu", TV_ARCH_PPC, OPTIONAL },
	[PPC_REVISION] = { "revision", TV_ARCH_PPC, REQUIRED },
};

struct block {
	bool numbered; /* false before the first processor line */
	bool pt, guest;
	u32 cpu;
	u32 seen; /* a bit for each field */
	const char *values[NR_FIELDS];
	unsigned int lines[NR_FIELDS];
};

struct cpuinfo {
	struct tv_cpus *cpus;
	struct tv_text *text;
	enum tv_arch arch;
	struct block block;
	struct block preamble; /* what came before the first processor line */
	u32 usual; /* the fields that earlier blocks had */
	bool in_flags;
};

static int bad_value(const struct cpuinfo *info, const struct block *block, enum field field,
		     struct tv_error *err)
{
	return tv_fail(err, "%s:%u: '%.40s' is not a valid %s", info->text->name,
		       block->lines[field], block->values[field], fields[field].key);
}

static int number(const struct cpuinfo *info, const struct block *block, enum field field, u32 max,
		  u32 *value, struct tv_error *err)
{
	const char *p = block->values[field];

	if (!tv_take_number(&p, 10, value) || *p || *value > max)
		return bad_value(info, block, field, err);
	return 0;
}

static int identify_x86(const struct cpuinfo *info, const struct block *block, struct tv_x86_id *id,
			struct tv_error *err)
{
	const char *vendor = block->values[X86_VENDOR], *brand = block->values[X86_BRAND];
	u32 family, model, stepping = 0;

	id->no_stepping = tv_after(block->values[X86_STEPPING], "unknown");
	if (number(info, block, X86_FAMILY, 0xf + 0xff, &family, err) ||
	    number(info, block, X86_MODEL, family >= 6 ? 0xff : 0xf, &model, err) ||
	    (!id->no_stepping && number(info, block, X86_STEPPING, 0xf, &stepping, err)))
		return -1;
	id->signature = tv_x86_signature(family, model, stepping);
	tv_x86_set_vendor(id, vendor, strlen(vendor));
	if (brand && !tv_after(brand, "unknown"))
		tv_x86_set_string(id->brand, sizeof(id->brand), brand, strlen(brand));
	id->pt = block->pt;
	id->guest = block->guest;
	return 0;
}

/* MIDR's architecture field. ARM11 cores print 6TEJ, but only the ARM1136 has the code for it. */
static u32 arm_arch_field(const char *name, u32 part)
{
	static const char names[][5] = { "4", "4T", "5", "5T", "5TE", "5TEJ", "6TEJ" };

	for (size_t i = 0; name && i < ARRAY_SIZE(names); i++) {
		if (!strcasecmp(name, names[i]) && (*name != '6' || part == 0xb36))
			return i + 1;
	}
	return TV_MIDR_ARCH_BY_ID_REGS;
}

static int identify_arm(const struct cpuinfo *info, const struct block *block, struct tv_arm_id *id,
			struct tv_error *err)
{
	u32 implementer, variant, part, revision;

	if (number(info, block, ARM_IMPLEMENTER, 0xff, &implementer, err) ||
	    number(info, block, ARM_VARIANT, 0xf, &variant, err) ||
	    number(info, block, ARM_PART, 0xfff, &part, err) ||
	    number(info, block, ARM_REVISION, 0xf, &revision, err))
		return -1;
	id->midr = tv_midr(implementer, variant, arm_arch_field(block->values[ARM_ARCH], part),
			   part, revision);
	return 0;
}

/* From "POWER9 (architected), altivec supported". */
static u32 architected_pvr(const char *cpu)
{
	for (const struct tv_pvr *row = tv_pvrs(); cpu && *row->name; row++) {
		const size_t len = strlen(row->name);

		if (tv_pvr_is_architected(row->value) && !strncasecmp(cpu, row->name, len) &&
		    tv_after(tv_skip_blanks(cpu + len), "(architected)"))
			return row->value;
	}
	return 0;
}

/* From "2.1 (pvr 004e 1201)". */
static int identify_ppc(const struct cpuinfo *info, const struct block *block, struct tv_ppc_id *id,
			struct tv_error *err)
{
	const char *p = strcasestr(block->values[PPC_REVISION], "(pvr");

	if (!p)
		return bad_value(info, block, PPC_REVISION, err);
	p += strlen("(pvr");
	for (int i = 0; i < 2; i++) {
		u32 half;

		p = tv_skip_blanks(p);
		if (!tv_take_number(&p, 16, &half) || half > 0xffff || (i && *p != ')'))
			return bad_value(info, block, PPC_REVISION, err);
		id->pvr = id->pvr << 16 | half;
	}
	id->architected_pvr = architected_pvr(block->values[PPC_CPU]);
	return 0;
}

static int identify(struct cpuinfo *info, const struct block *block, struct tv_cpu_id *id,
		    struct tv_error *err)
{
	for (unsigned int i = 0; i < NR_FIELDS; i++) {
		const enum need strictest = info->usual >> i & 1 ? LIKE_THE_REST : REQUIRED;

		if (fields[i].arch == info->arch && fields[i].need >= strictest &&
		    !block->values[i])
			return tv_text_fail(info->text, err, "cut short: CPU %u has no '%s' line",
					    block->cpu, fields[i].key);
	}
	info->usual |= block->seen;

	tv_cpu_id_init(id, info->arch);
	if (info->arch == TV_ARCH_X86)
		return identify_x86(info, block, &id->x86, err);
	if (info->arch == TV_ARCH_ARM)
		return identify_arm(info, block, &id->arm, err);
	return identify_ppc(info, block, &id->ppc, err);
}

static int add_block(struct cpuinfo *info, const struct block *block, struct tv_error *err)
{
	const char *microcode_text = block->values[X86_MICROCODE];
	struct tv_cpu_id id;
	u32 microcode = 0;

	if (block->seen && identify(info, block, &id, err))
		return -1;
	if (microcode_text)
		tv_take_number(&microcode_text, 10, &microcode);
	if (block->seen ? tv_cpus_add(info->cpus, block->cpu, &id, microcode, err) :
			  tv_cpus_add_unknown(info->cpus, block->cpu, TV_SLOT_UNREAD, err))
		return tv_text_fail(info->text, err, "%s", err->text);
	return 0;
}

static int start_block(struct cpuinfo *info, u32 cpu, struct tv_error *err)
{
	if (!info->block.numbered && info->block.seen && cpu)
		return tv_text_fail(info->text, err,
				    "cut short: the CPU before this one has no 'processor' line");
	if (!info->block.numbered)
		info->preamble = info->block;
	else if (add_block(info, &info->block, err))
		return -1;
	info->block = (struct block){ .numbered = true, .cpu = cpu };
	return 0;
}

/* Ends the last block. If no CPU before it had ids, an Arm kernel meant these for them all. */
static int end_file(struct cpuinfo *info, struct tv_error *err)
{
	struct tv_cpus *cpus = info->cpus;
	const bool shared = info->arch == TV_ARCH_ARM && !cpus->nr_types;
	struct block *last = &info->block;

	if (shared && !last->seen) {
		info->preamble.cpu = last->cpu;
		last = &info->preamble;
	}
	if (add_block(info, last, err))
		return -1;
	for (unsigned int cpu = 0; shared && cpus->nr_types && cpu < cpus->nr_slots; cpu++) {
		if (cpus->slots[cpu].state != TV_SLOT_UNREAD)
			continue;
		cpus->slots[cpu].state = TV_SLOT_FIRST_TYPE;
		cpus->one_id_block = true;
	}
	cpus->pt_unknown = info->arch == TV_ARCH_X86 && !(info->usual >> X86_FLAGS & 1);
	return 0;
}

static bool has_flag(const char *flags, const char *flag)
{
	const size_t len = strlen(flag);

	for (const char *p = flags; (p = strcasestr(p, flag)); p += len) {
		if ((p == flags || p[-1] == ' ' || p[-1] == '\t') && strchr(" \t", p[len]))
			return true;
	}
	return false;
}

static void read_flags(struct block *block, const char *flags)
{
	block->pt |= has_flag(flags, "intel_pt");
	block->guest |= has_flag(flags, "hypervisor");
}

/* The first value stands: PowerMacs end with a "revision" of the board, and some phones repeat ids. */
static int read_field(struct cpuinfo *info, enum field field, const char *value,
		      struct tv_error *err)
{
	struct block *block = &info->block;

	if (block->values[field] && !block->numbered)
		return tv_text_fail(info->text, err,
				    "a second '%s' line, with no 'processor' line to say whose",
				    fields[field].key);
	if (block->values[field])
		return 0;
	block->seen |= 1U << field;
	block->values[field] = value;
	block->lines[field] = info->text->line;
	info->in_flags = field == X86_FLAGS;
	if (info->in_flags)
		read_flags(block, value);
	return 0;
}

static int read_line(struct cpuinfo *info, const char *line, struct tv_error *err)
{
	const char *value = tv_cpuinfo_value(line, "processor");
	u32 cpu;

	/* The flags are long enough to get wrapped. */
	info->in_flags = info->in_flags && !strchr(line, ':');
	if (info->in_flags)
		read_flags(&info->block, line);
	/* Old Arm kernels also have "Processor : ARMv7 Processor rev 1". */
	if (value)
		return tv_take_number(&value, 10, &cpu) && !*value ? start_block(info, cpu, err) :
								     0;

	for (unsigned int i = 0; i < NR_FIELDS; i++) {
		value = fields[i].arch == info->arch ? tv_cpuinfo_value(line, fields[i].key) : NULL;
		if (value)
			return read_field(info, i, value, err);
	}
	return 0;
}

int tv_read_cpuinfo(struct tv_cpus *cpus, struct tv_text *text, enum tv_arch arch,
		    struct tv_error *err)
{
	struct cpuinfo info = { .cpus = cpus, .text = text, .arch = arch };
	const char *line;

	cpus->source = TV_CPU_CPUINFO;
	while ((line = tv_text_line(text))) {
		if (read_line(&info, tv_skip_margin(line), err))
			return -1;
	}
	return end_file(&info, err);
}
