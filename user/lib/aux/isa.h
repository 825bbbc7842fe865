/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The instruction sets that decoders have code for. */
#ifndef TV_AUX_ISA_H
#define TV_AUX_ISA_H

/* From the slowest to the fastest. */
enum tv_isa {
	TV_ISA_SCALAR,
	TV_ISA_PORTABLE,
	TV_ISA_AVX2,
	TV_ISA_AVX512,
	TV_NR_ISAS
};

const char *tv_isa_name(enum tv_isa isa);
bool tv_isa_runs_here(enum tv_isa isa);
enum tv_isa tv_best_isa(void);

#endif
