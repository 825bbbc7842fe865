/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The kinds of trace that an AUX buffer can hold, and the decoder of each that has one. */
#ifndef TV_AUX_FORMATS_H
#define TV_AUX_FORMATS_H

#include "lib/aux/decoder.h"

struct tv_aux_format {
	const struct tv_decoder *decoder; /* or NULL */
	char name[16];
	char pmu[12]; /* for tv_meaning_of() */
	u8 snapshot_field; /* of AUXTRACE_INFO, or 0 */
	/* Then only that field tells of snapshots, and they cannot be held against AUX records. */
	bool snapshots_overlap;
	bool partial_stands_alone; /* else a truncation flags the record that it cut as PARTIAL too */
	/* An AUX record with this flag shows that another driver, with other habits, wrote it. */
	u16 variant_flag;
	char variant_pmu[8];
};

/* By AUXTRACE_INFO's type. Any that is not known, such as 0, gives the format "unknown". */
const struct tv_aux_format *tv_aux_format_of(u32 type);

/* By a decoder's key, in any letter case; or NULL. */
const struct tv_aux_format *tv_aux_format_by_key(const char *key);

/* What a file with no header is taken for. */
const struct tv_aux_format *tv_aux_raw_format(void);

#endif
