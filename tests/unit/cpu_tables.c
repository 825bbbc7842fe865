// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The CPU tables: order, duplicates, rows that can never match, and libipt's errata. */
#include <intel-pt.h>

#include "check.h"
#include "lib/cpu/cpus.h"

/* A string that exactly fills its array loses its NUL, and the compiler does not say so. */
#define check_ended(array) check_that(!(array)[sizeof(array) - 1], "%.8s... is too long", array)

static u32 key_of(u32 vendor, u32 family, u32 model)
{
	return vendor << 16 | family << 8 | model;
}

static struct tv_x86_id x86_id(enum tv_x86_vendor vendor, u32 family, u32 model, u32 stepping)
{
	struct tv_x86_id id = { .signature = tv_x86_signature(family, model, stepping) };

	snprintf(id.vendor, sizeof(id.vendor), "%s", tv_x86_vendor_string(vendor));
	return id;
}

static void arm_parts(void)
{
	u32 before = 0;

	for (const struct tv_arm_part *row = tv_arm_parts(); *row->name; row++) {
		const u32 key = (u32)row->implementer << 24 | row->part << 8 | row->variant;
		const u32 midr = tv_midr(row->implementer, row->variant & 0xf, 0xf, row->part, 0);

		check_ended(row->name);
		check_that(key > before, "%s is out of order", row->name);
		check_str(tv_arm_name(midr), row->name);
		check(tv_arm_vendor(midr));
		before = key;
	}
}

static void arm_implementers(void)
{
	static const u8 codes[] = {
#define TV_ARM_IMPLEMENTER(code, name) code,
#include <tracevet/tables/arm-implementers.def>
	};

	for (size_t i = 1; i < ARRAY_SIZE(codes); i++)
		check(codes[i] > codes[i - 1]);
}

static void pvrs(void)
{
	for (const struct tv_pvr *row = tv_pvrs(); *row->name; row++) {
		check_ended(row->vendor);
		check_ended(row->name);
		check_that(!*row[1].name || row->value < row[1].value, "%s is out of order",
			   row[1].name);
		check(tv_pvr_find(row->value) == row);
		check(tv_pvr_find(row->value | ~row->mask) == row);
	}
}

static void x86_row_is_reached(const struct tv_x86_model *row)
{
	const u32 stepping = __builtin_ctz(row->steppings);
	struct tv_x86_id id = x86_id(row->vendor, row->family, row->model, stepping);

	id.no_stepping = row->steppings == TV_X86_ANY_STEPPING;
	for (size_t i = 0; row->brand[i]; i++)
		id.brand[i] = row->brand[i] == '#' ? '1' : row->brand[i];
	check_that(tv_x86_find_model(&id) == row, "an earlier row hides %s", row->name);
}

static void x86_models(void)
{
	const struct tv_x86_model *row;
	unsigned int descents = 0;

	for (row = tv_x86_models(); row->vendor; row++) {
		const u32 key = key_of(row->vendor, row->family, row->model);
		const u32 next = key_of(row[1].vendor, row[1].family, row[1].model);

		check_ended(row->brand);
		check_ended(row->name);
		check_ended(row->core);
		x86_row_is_reached(row);
		check_that(next == key || (row->steppings == TV_X86_ANY_STEPPING && !*row->brand),
			   "%s needs a last row for any stepping and brand", row->name);
		descents += next < key;
	}
	/* One at the end of each of the two files. */
	check_eq(descents, 2);
}

static void x86_hybrids(void)
{
	u64 before = 0;

	for (const struct tv_x86_hybrid *row = tv_x86_hybrids(); row->vendor; row++) {
		const u64 key =
			(u64)key_of(row->vendor, row->family, row->model) << 32 | row->core_type;
		struct tv_x86_id id = x86_id(row->vendor, row->family, row->model, 0);

		check_ended(row->core);
		check_that(key > before, "%s is out of order", row->core);
		check(tv_x86_name(&id));
		check_that(row->vendor != TV_X86_INTEL || strstr(tv_x86_core(&id), row->core),
			   "'%s' leaves out %s", tv_x86_core(&id), row->core);
		id.has_core_type = id.hybrid = true;
		id.core_type = row->core_type;
		check_str(tv_x86_core(&id), row->core);
		before = key;
	}
}

/* "Zen 3+" and "Zen 4c" belong to the blocks of "Zen 3" and "Zen 4". */
static void x86_ranges(void)
{
	u32 before = 0;

	for (const struct tv_x86_range *row = tv_x86_ranges(); row->vendor; row++) {
		check_ended(row->core);
		check(key_of(row->vendor, row->family, row->first) > before);
		for (u32 model = row->first; model <= row->last; model++) {
			const struct tv_x86_id id = x86_id(row->vendor, row->family, model, 0);

			check(!strncmp(tv_x86_core(&id), row->core, strlen(row->core)));
		}
		before = key_of(row->vendor, row->family, row->last);
	}
}

static void pt_models(void)
{
	u32 before = 0;

	for (const struct tv_pt_model *row = tv_pt_models(); row->family; row++) {
		const struct tv_x86_id id = x86_id(TV_X86_INTEL, row->family, row->model, 0);

		check(key_of(0, row->family, row->model) > before);
		check(tv_x86_name(&id));
		before = key_of(0, row->family, row->model);
	}
	for (unsigned int i = 0; i < TV_PT_NR_ERRATA; i++)
		check(strrchr(tv_pt_erratum_text(i), 0)[-1] == '.');
}

/* Older releases of libipt know fewer models, and disagree with later ones from Sapphire Rapids on. */
static void pt_errata_match_libipt(void)
{
	unsigned int compared = 0;

	for (u32 model = 0; model < 0x8f; model++) {
		const struct pt_cpu cpu = { .vendor = pcv_intel, .family = 6, .model = model };
		const struct tv_x86_id id = x86_id(TV_X86_INTEL, 6, model, 0);
		struct pt_errata errata = {};

		if (pt_cpu_errata(&errata, &cpu) < 0 ||
		    !(errata.bdm70 | errata.apl11 | errata.skd022))
			continue;
#define TV_PT_ERRATUM(name, text)                                               \
	check_that(errata.name == tv_pt_has_erratum(&id, TV_PT_ERRATUM_##name), \
		   "libipt differs on %s of model 0x%x", #name, model);
#include <tracevet/tables/pt-errata.def>
		compared++;
	}
	check(compared > 15);
}

static const char *name_of(enum tv_arch arch, const char *text)
{
	struct tv_cpu_id id;

	if (!tv_cpu_id_parse(&id, arch, text))
		return "refused";
	return tv_cpu_name(&id) ?: "unknown";
}

static void perf_strings(void)
{
	static const struct {
		const char *machine, *text, *name;
	} cases[] = {
		{ "x86_64", "GenuineIntel,6,85,4", "Skylake Server" },
		{ "x86_64", "GenuineIntel-6-55-7", "Cascade Lake" },
		{ "i686", "genuineintel-6-55-B", "Cooper Lake" },
		{ "x86_64", "GenuineIntel-6-55", "Skylake, Cascade Lake or Cooper Lake" },
		{ "x86_64", "GenuineIntel-6-8E-C", "Whiskey Lake or Comet Lake" },
		{ "x86_64", "AuthenticAMD-26-2-1", "Turin" },
		{ "x86_64", "AuthenticAMD-6-55-4", "unknown" },
		{ "x86_64", "GenuineIntel-6-155-4", "refused" },
		{ "x86_64", "GenuineIntel-6-55-", "refused" },
		{ "x86_64", "GenuineIntel", "refused" },
		{ "aarch64", "0x00000000411fd401", "Neoverse V1" },
		{ "aarch64", "481fd400", "Cortex-A76" },
		{ "aarch64", "0x410f1000", "unknown" },
		{ "aarch64", "0x500f0000", "X-Gene" },
		{ "aarch64", "0x531f0011", "Exynos M1" },
		{ "aarch64", "0x534f0010", "Exynos M2" },
		{ "aarch64", "0x1411fd401", "refused" },
		{ "ppc64le", "78,4610", "POWER9" },
		{ "ppc64le", "0x0f000006", "POWER10" },
		{ "ppc64le", "0x0f0000ff", "unknown" },
		{ "riscv64", "0x489", "refused" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		check_str(name_of(tv_arch_of_machine(cases[i].machine), cases[i].text),
			  cases[i].name);
}

int main(void)
{
	arm_parts();
	arm_implementers();
	pvrs();
	x86_models();
	x86_hybrids();
	x86_ranges();
	pt_models();
	pt_errata_match_libipt();
	perf_strings();
	return 0;
}
