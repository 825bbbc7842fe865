// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>

#include <tracevet/number.h>
#include <tracevet/record.h>

#include "lib/base/record.h"

#define BLANKS " \t"
#define HEADER_SIZE 32

static int split(struct tv_record *rec, char *p, struct tv_error *err)
{
	for (rec->nr_fields = 0; *p; p += strspn(p, BLANKS)) {
		char *key = p, *value;

		p += strcspn(p, "=" BLANKS);
		if (*p != '=' || p == key)
			return tv_text_fail(rec->text, err, "expected key=value, found '%.40s'",
					    key);
		*p++ = '\0';
		value = p;
		p = *p == '"' ? tv_unquote(p) : p + strcspn(p, BLANKS);
		if (!p || !strchr(BLANKS, *p))
			return tv_text_fail(rec->text, err, "bad quoting in the value of %.40s",
					    key);
		if (*p)
			*p++ = '\0';
		if (rec->nr_fields == TV_MAX_FIELDS)
			return tv_text_fail(rec->text, err, "more than %d keys", TV_MAX_FIELDS);
		if (tv_record_get(rec, key))
			return tv_text_fail(rec->text, err, "%.40s is given twice", key);
		rec->fields[rec->nr_fields].key = key;
		rec->fields[rec->nr_fields++].value = value;
	}
	return 0;
}

/* A header starts its line. Anywhere else the same words are data, such as a program's name. */
static const char *find_header(const char *text, const char *file)
{
	char header[HEADER_SIZE];
	const size_t len = snprintf(header, sizeof(header), "tracevet=%s", file);

	for (; *text; text += strcspn(text, "\r\n")) {
		text += strspn(text, BLANKS "\r\n");
		if (!strncasecmp(text, header, len) && strchr(BLANKS "\r\n", text[len]))
			return text;
	}
	return NULL;
}

bool tv_record_has_header(const struct tv_text *text, const char *file)
{
	return find_header(text->next, file);
}

int tv_record_begin(struct tv_record *rec, struct tv_text *text, const char *file,
		    const char *row_key, struct tv_error *err)
{
	u64 version;
	char *line;

	rec->text = text;
	rec->file = file;
	rec->row_key = row_key;
	rec->nr_records = 0;
	do {
		line = tv_text_line(text);
		if (!line)
			return tv_fail(err,
				       "%s:1: not a saved %s file: no line starts with tracevet=%s",
				       text->name, file, file);
	} while (find_header(line, file) != line);

	if (split(rec, line, err) || tv_record_u64(rec, "format", &version, err))
		return -1;
	if (version != TV_FORMAT_VERSION)
		return tv_text_fail(text, err,
				    "format %llu is unknown to this tracevet; upgrade it", version);
	return 0;
}

static int check_trailer(const struct tv_record *rec, struct tv_error *err)
{
	u64 written;

	if (tv_record_u64(rec, "records", &written, err))
		return -1;
	if (written != rec->nr_records)
		return tv_text_fail(rec->text, err, "%llu records were written but %u are here",
				    written, rec->nr_records);
	if (find_header(rec->text->next, rec->file))
		return tv_text_fail(rec->text, err, "a second %s file follows; keep only one",
				    rec->file);
	return 0;
}

int tv_record_next(struct tv_record *rec, struct tv_error *err)
{
	char *line;

	while ((line = tv_text_line(rec->text))) {
		if (*line == '#')
			continue;
		if (split(rec, line, err))
			return -1;
		if (tv_record_get(rec, rec->row_key)) {
			rec->nr_records++;
			return 1;
		}
		if (tv_record_get(rec, "end"))
			return check_trailer(rec, err);
	}
	return tv_text_fail(rec->text, err, "cut short: the last line, end=%s, is missing",
			    rec->file);
}

const char *tv_record_get(const struct tv_record *rec, const char *key)
{
	for (unsigned int i = 0; i < rec->nr_fields; i++) {
		if (!((rec->fields[i].key[0] ^ key[0]) & ~0x20) &&
		    !strcasecmp(rec->fields[i].key, key))
			return rec->fields[i].value;
	}
	return NULL;
}

static const char *require(const struct tv_record *rec, const char *key, struct tv_error *err)
{
	const char *value = tv_record_get(rec, key);

	if (!value)
		tv_text_error(rec->text, err, "%s= is missing", key);
	return value;
}

int tv_record_u64(const struct tv_record *rec, const char *key, u64 *value, struct tv_error *err)
{
	const char *text = require(rec, key, err);

	if (!text)
		return -1;
	if (!tv_parse_u64(text, value))
		return tv_text_fail(rec->text, err, "%s=%.40s is not a 64-bit number", key, text);
	return 0;
}

int tv_record_string(const struct tv_record *rec, const char *key, char *buf, size_t size,
		     struct tv_error *err)
{
	const char *text = require(rec, key, err);

	if (!text)
		return -1;
	if (!memccpy(buf, text, 0, size))
		return tv_text_fail(rec->text, err, "%s= is longer than %zu bytes", key, size - 1);
	return 0;
}
