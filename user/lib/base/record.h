/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Reads the format of <tracevet/record.h>. Strings point into the struct tv_text. */
#ifndef TV_BASE_RECORD_H
#define TV_BASE_RECORD_H

#include "lib/base/text.h"

#define TV_MAX_FIELDS 128

struct tv_record {
	struct tv_text *text;
	const char *file; /* "cpus", "errors", ... */
	const char *row_key; /* the key that every record of this file has */
	unsigned int nr_records;
	unsigned int nr_fields;
	struct {
		const char *key, *value;
	} fields[TV_MAX_FIELDS];
};

/* Whether what is left of @text has the header of @file, say below a shell prompt. */
bool tv_record_has_header(const struct tv_text *text, const char *file);

/* Skips to the header of @file, checks its version, and leaves its fields in @rec. */
int tv_record_begin(struct tv_record *rec, struct tv_text *text, const char *file,
		    const char *row_key, struct tv_error *err);

/*
 * Returns 1 with the next record that has the row key, 0 at a trailer that agrees with what was
 * read, or -1. Records of other kinds, which a later version may add, are passed over.
 */
int tv_record_next(struct tv_record *rec, struct tv_error *err);

/* Returns NULL where the record has no such key. */
const char *tv_record_get(const struct tv_record *rec, const char *key);

/* These fail where the key is missing or its value does not fit. */
int tv_record_u64(const struct tv_record *rec, const char *key, u64 *value, struct tv_error *err);
int tv_record_string(const struct tv_record *rec, const char *key, char *buf, size_t size,
		     struct tv_error *err);

#endif
