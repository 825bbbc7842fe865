/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Writes JSON as it goes, one object a line. A library would cost every command its load time, and
 * would pass on bytes that are not UTF-8; here they become the text \xHH.
 *
 * @key is NULL for the outermost object and for the members of an array.
 */
#ifndef TV_BASE_JSON_H
#define TV_BASE_JSON_H

#include <stdio.h>

#include <tracevet/types.h>

/* Starts as { .out = stream }. */
struct tv_json {
	FILE *out;
	unsigned int depth;
	bool need_comma;
};

void tv_json_object(struct tv_json *json, const char *key);
void tv_json_object_end(struct tv_json *json);
void tv_json_array(struct tv_json *json, const char *key);
void tv_json_array_end(struct tv_json *json);

/* A NULL @value is null. */
void tv_json_string(struct tv_json *json, const char *key, const char *value);
void tv_json_u64(struct tv_json *json, const char *key, u64 value);
void tv_json_s64(struct tv_json *json, const char *key, s64 value);
void tv_json_double(struct tv_json *json, const char *key, double value);
/* As the string "0x...". */
void tv_json_hex(struct tv_json *json, const char *key, u64 value);
void tv_json_bool(struct tv_json *json, const char *key, bool value);
void tv_json_null(struct tv_json *json, const char *key);

#endif
