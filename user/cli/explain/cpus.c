// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* CPU ids: Arm's MIDR, PowerPC's PVR and x86's signature. */
#include <tracevet/cpuid.h>
#include <tracevet/number.h>

#include "cli/explain/explain.h"
#include "lib/cpu/cpus.h"

#define TEXT_SIZE 320
#define UNKNOWN_VARIANT 0xf /* no row is for it, so it finds the one for any */

static void add_cpu(struct tv_json *json, const void *about)
{
	const char *const *names = about;

	tv_json_string(json, "vendor", names[0]);
	tv_json_string(json, "core", names[1]);
}

static void answer_cpu(struct query *query, struct answer answer, const char *vendor,
		       const char *core)
{
	answer.fields = add_cpu;
	answer.about = (const char *const[]){ vendor, core };
	query_answer(query, &answer);
}

/*
 * Registers are printed in hex, often without 0x, and scripts pass them in decimal. Digits alone
 * are hex at a register's full width, and otherwise whichever of the two is a CPU that @name_of
 * knows. Returns false for what is no number.
 */
static bool look_up_register(struct query *query, const char *(*name_of)(u32),
			     void (*answer)(struct query *, u32))
{
	const char *text = query->value;
	const bool full_width = strlen(text) == 8 || strlen(text) == 16;
	bool hex_known, decimal_known;
	u64 hex = ~0ULL, decimal = ~0ULL;

	parse_hex(text, &hex);
	tv_parse_u64(text, &decimal);
	hex_known = !(hex >> 32) && name_of(hex);
	decimal_known = !(decimal >> 32) && name_of(decimal);
	if (hex_known && decimal_known && hex != decimal && !full_width)
		query_refuse(query, "names one CPU in hex and another in decimal; write it with "
				    "0x");
	else if (hex_known || (!(hex >> 32) && (decimal >> 32 || (full_width && !decimal_known))))
		answer(query, hex);
	else if (!(decimal >> 32))
		answer(query, decimal);
	else
		return false;
	return true;
}

/* Splits two hex numbers at one of @separators. */
static bool parse_pair(const char *text, const char *separators, u64 *first, u64 *second)
{
	const size_t len = strcspn(text, separators);
	char head[16] = "";

	memcpy(head, text, len < sizeof(head) ? len : 0);
	return parse_hex(head, first) &&
	       parse_hex(text + len + strspn(text + len, separators), second);
}

static void answer_arm(struct query *query, u32 midr, const char *id, const char *revision)
{
	const char *vendor = tv_arm_vendor(midr), *name = tv_arm_name(midr);
	char text[TEXT_SIZE];

	if (!tv_midr_implementer(midr) && !name)
		snprintf(text, sizeof(text),
			 "A part number means nothing without its implementer; give both, as in "
			 "0x41/0xd4f.");
	else
		snprintf(text, sizeof(text), "Implementer 0x%02x (%s), part 0x%03x (%s)%s.",
			 tv_midr_implementer(midr), vendor ? vendor : "unknown", tv_midr_part(midr),
			 name ? name : "unknown", revision);
	answer_cpu(query, (struct answer){ .id = id, .name = name, .text = text }, vendor, NULL);
}

static void answer_midr(struct query *query, u32 midr)
{
	char id[16], revision[32];

	snprintf(id, sizeof(id), "0x%08x", midr);
	snprintf(revision, sizeof(revision), ", revision r%up%u", tv_midr_variant(midr),
		 tv_midr_revision(midr));
	answer_arm(query, midr, id, revision);
}

static void answer_part(struct query *query, u32 implementer, u32 part, u32 variant)
{
	char id[24], revision[24] = "";

	snprintf(id, sizeof(id), "0x%02x/0x%03x", implementer, part);
	if (variant == TV_ARM_ANY_VARIANT)
		variant = UNKNOWN_VARIANT;
	else
		snprintf(revision, sizeof(revision), ", variant %u", variant);
	answer_arm(query, tv_midr(implementer, variant, TV_MIDR_ARCH_BY_ID_REGS, part, 0), id,
		   revision);
}

static bool look_up_midr(struct query *query)
{
	u64 implementer, part;

	if (!parse_pair(query->value, "/:, ", &implementer, &part))
		return look_up_register(query, tv_arm_name, answer_midr);
	if (implementer <= 0xff && part <= 0xfff)
		answer_part(query, implementer, part, TV_ARM_ANY_VARIANT);
	return true;
}

static void list_midr(struct query *query)
{
	for (const struct tv_arm_part *row = tv_arm_parts(); *row->name; row++) {
		if (query_wants(query, row->name))
			answer_part(query, row->implementer, row->part, row->variant);
	}
}

const struct explainer explain_midr = {
	.look_up = look_up_midr,
	.list = list_midr,
	.unknown = "This is no Arm core's name, MIDR (0x410fd4f0), or implementer and part "
		   "(0x41/0xd4f).",
};

static void answer_pvr(struct query *query, u32 pvr)
{
	const char *vendor = tv_ppc_vendor(pvr), *name = tv_ppc_name(pvr);
	char id[16], text[TEXT_SIZE];

	snprintf(id, sizeof(id), "0x%08x", pvr);
	if (name && tv_pvr_is_architected(pvr))
		snprintf(text, sizeof(text),
			 "An architected PVR: a guest that runs as %s, on that chip or a later "
			 "one.",
			 name);
	else
		snprintf(text, sizeof(text), "Version 0x%04x (%s %s), revision 0x%04x.", pvr >> 16,
			 name ? vendor : "not", name ? name : "known", pvr & 0xffff);
	answer_cpu(query, (struct answer){ .id = id, .name = name, .text = text }, vendor, NULL);
}

static bool look_up_pvr(struct query *query)
{
	struct tv_cpu_id id;
	u64 version, revision;

	/* As /proc/cpuinfo has it, and as perf.data does. */
	if (parse_pair(query->value, " ", &version, &revision) && (version | revision) <= 0xffff)
		answer_pvr(query, version << 16 | revision);
	else if (strchr(query->value, ',') && tv_cpu_id_parse(&id, TV_ARCH_PPC, query->value))
		answer_pvr(query, id.ppc.pvr);
	else
		return look_up_register(query, tv_ppc_name, answer_pvr);
	return true;
}

static void list_pvr(struct query *query)
{
	for (const struct tv_pvr *row = tv_pvrs(); *row->name; row++) {
		if (query_wants(query, row->name))
			answer_pvr(query, row->value);
	}
}

const struct explainer explain_pvr = {
	.look_up = look_up_pvr,
	.list = list_pvr,
	.unknown = "This is no PowerPC core's name or PVR (0x004e1202).",
};

/* As perf's event tables write it, with [...] for a set of steppings. */
static void format_x86_id(char *buf, size_t size, const struct tv_x86_id *id, u16 steppings)
{
	const bool several = steppings & (steppings - 1);
	char digits[17], *end = digits;

	for (unsigned int i = 0; i < 16; i++) {
		if (steppings >> i & 1)
			*end++ = "0123456789ABCDEF"[i];
	}
	*end = '\0';
	if (steppings == TV_X86_ANY_STEPPING)
		snprintf(buf, size, "%s-%u-%X", id->vendor, tv_x86_family(id->signature),
			 tv_x86_model(id->signature));
	else
		snprintf(buf, size, several ? "%s-%u-%X-[%s]" : "%s-%u-%X-%s", id->vendor,
			 tv_x86_family(id->signature), tv_x86_model(id->signature), digits);
}

/* @row, which may be NULL, is the one that names @id; it stands for @steppings. */
static void answer_x86(struct query *query, const struct tv_x86_id *id,
		       const struct tv_x86_model *row, u16 steppings)
{
	const char *core = row && *row->core ? row->core : tv_x86_core(id);
	char label[48], brand[48] = "", text[TEXT_SIZE];

	format_x86_id(label, sizeof(label), id, steppings);
	if (row && *row->brand)
		snprintf(brand, sizeof(brand), ", with \"%s\" in its brand string", row->brand);
	snprintf(text, sizeof(text), "Family %u, model %u%s. Core: %s.%s",
		 tv_x86_family(id->signature), tv_x86_model(id->signature), brand,
		 core ? core : "unknown", tv_pt_in_silicon(id) ? " It has Intel PT." : "");
	answer_cpu(query,
		   (struct answer){
			   .id = label,
			   .name = row && *row->name ? row->name : NULL,
			   .text = text,
		   },
		   id->vendor, core);
}

static void answer_x86_id(struct query *query, const struct tv_x86_id *id)
{
	answer_x86(query, id, tv_x86_find_model(id),
		   id->no_stepping ? TV_X86_ANY_STEPPING : 1 << tv_x86_stepping(id->signature));
}

static struct tv_x86_id x86_id(enum tv_x86_vendor vendor, u32 signature)
{
	struct tv_x86_id id = { .signature = signature };

	tv_x86_set_vendor(&id, tv_x86_vendor_string(vendor), sizeof(id.vendor));
	return id;
}

/* Bits 31:28 and 15:14 of CPUID leaf 1 EAX are reserved, and only family 15 is extended. */
static bool is_signature(u32 value)
{
	return value ==
	       tv_x86_signature(tv_x86_family(value), tv_x86_model(value), tv_x86_stepping(value));
}

static const char *name_of_signature(u32 signature)
{
	const char *name = NULL;

	for (int vendor = TV_X86_INTEL; !name && vendor <= TV_X86_HYGON; vendor++) {
		const struct tv_x86_id id = x86_id(vendor, signature);

		name = tv_x86_name(&id);
	}
	return is_signature(signature) ? name : NULL;
}

/* A signature does not say whose it is, so this answers for each vendor that has used it. */
static void answer_signature(struct query *query, u32 signature)
{
	for (int vendor = TV_X86_INTEL; is_signature(signature) && vendor <= TV_X86_HYGON;
	     vendor++) {
		const struct tv_x86_id id = x86_id(vendor, signature);

		if (tv_x86_name(&id))
			answer_x86_id(query, &id);
	}
}

static bool look_up_x86(struct query *query)
{
	struct tv_cpu_id id;

	if (tv_cpu_id_parse(&id, TV_ARCH_X86, query->value)) {
		answer_x86_id(query, &id.x86);
		return true;
	}
	return look_up_register(query, name_of_signature, answer_signature);
}

static void list_x86(struct query *query)
{
	for (const struct tv_x86_model *row = tv_x86_models(); row->vendor; row++) {
		if (*row->name &&
		    (query_wants(query, row->name) || query_wants(query, row->core))) {
			const struct tv_x86_id id =
				x86_id(row->vendor, tv_x86_signature(row->family, row->model, 0));

			answer_x86(query, &id, row, row->steppings);
		}
	}
}

const struct explainer explain_x86 = {
	.look_up = look_up_x86,
	.list = list_x86,
	.unknown = "This is no known codename, core or signature; ids look like "
		   "GenuineIntel-6-8F-8.",
};
