/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What an x86 core's Intel PT can do, and what it does wrong. */
#ifndef TRACEVET_X86_PT_H
#define TRACEVET_X86_PT_H

#include <tracevet/x86.h>

/* TV_PT_CAP_ptwrite and so on. */
enum tv_pt_cap {
#define TV_PT_CAP(name, ...) TV_PT_CAP_##name,
#include <tracevet/tables/pt-caps.def>
#undef TV_PT_CAP
	TV_PT_NR_CAPS,
};

enum tv_pt_erratum {
#define TV_PT_ERRATUM(name, text) TV_PT_ERRATUM_##name,
#include <tracevet/tables/pt-errata.def>
#undef TV_PT_ERRATUM
	TV_PT_NR_ERRATA,
};

struct tv_pt_field {
	char name[24];
	u8 reg, shift, bits;
};

struct tv_pt_model {
	u8 family, model;
	u16 errata;
};

static inline const struct tv_pt_field *tv_pt_field(enum tv_pt_cap cap)
{
	static const struct tv_pt_field fields[] = {
#define TV_PT_CAP(name, ...) { #name, __VA_ARGS__ },
#include <tracevet/tables/pt-caps.def>
#undef TV_PT_CAP
	};

	return &fields[cap];
}

static inline bool tv_pt_reg_is_known(const struct tv_x86_id *id, enum tv_pt_reg reg)
{
	return id->has_pt_regs && !(id->no_pt_subleaf && reg >= TV_PT_1_EAX);
}

/* As a key of the cpus file and of JSON. */
static inline const char *tv_pt_reg_name(enum tv_pt_reg reg)
{
	static const char names[][16] = { "leaf14_0_ebx", "leaf14_0_ecx", "leaf14_1_eax",
					  "leaf14_1_ebx" };

	return names[reg];
}

/* 0 where its register is not known. */
static inline u32 tv_pt_cap(const struct tv_x86_id *id, enum tv_pt_cap cap)
{
	const struct tv_pt_field *field = tv_pt_field(cap);

	return id->pt_regs[field->reg] >> field->shift & ((1U << field->bits) - 1);
}

/* The whole table, ended by family 0. */
static inline const struct tv_pt_model *tv_pt_models(void)
{
	static const struct tv_pt_model models[] = {
#define E(name) (1 << TV_PT_ERRATUM_##name)
#define TV_PT_MODEL(...) { __VA_ARGS__ },
#include <tracevet/tables/pt-models.def>
#undef TV_PT_MODEL
#undef E
		{}
	};

	return models;
}

/* Not NULL if the model is known to have Intel PT, even where a hypervisor hides it. */
static inline const struct tv_pt_model *tv_pt_in_silicon(const struct tv_x86_id *id)
{
	const struct tv_pt_model *row;

	if (tv_x86_vendor(id) != TV_X86_INTEL)
		return NULL;
	for (row = tv_pt_models(); row->family; row++) {
		if (row->family == tv_x86_family(id->signature) &&
		    row->model == tv_x86_model(id->signature))
			return row;
	}
	return NULL;
}

static inline bool tv_pt_has_erratum(const struct tv_x86_id *id, enum tv_pt_erratum erratum)
{
	const struct tv_pt_model *row = tv_pt_in_silicon(id);

	return row && row->errata >> erratum & 1;
}

static inline const char *tv_pt_erratum_name(enum tv_pt_erratum erratum)
{
	static const char names[][8] = {
#define TV_PT_ERRATUM(name, text) #name,
#include <tracevet/tables/pt-errata.def>
#undef TV_PT_ERRATUM
	};

	return names[erratum];
}

static inline const char *tv_pt_erratum_text(enum tv_pt_erratum erratum)
{
	static const char texts[][96] = {
#define TV_PT_ERRATUM(name, text) text,
#include <tracevet/tables/pt-errata.def>
#undef TV_PT_ERRATUM
	};

	return texts[erratum];
}

#endif
