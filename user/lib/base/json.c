// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "lib/base/escape.h"
#include "lib/base/json.h"

static void put_string(FILE *out, const char *text)
{
	const char *run = text;

	putc_unlocked('"', out);
	while (*text) {
		const u8 c = *text;
		const size_t len = c < 0x80 ? 1 : tv_utf8_length(text);

		if (len && c >= ' ' && c != 0x7f && c != '"' && c != '\\') {
			text += len;
			continue;
		}
		fwrite_unlocked(run, 1, text - run, out);
		if (!len)
			fprintf(out, "\\\\x%02x", c);
		else if (c == '"' || c == '\\')
			fprintf(out, "\\%c", c);
		else
			fprintf(out, "\\u%04x", c);
		run = ++text;
	}
	fwrite_unlocked(run, 1, text - run, out);
	putc_unlocked('"', out);
}

static FILE *start_value(struct tv_json *json, const char *key)
{
	if (json->need_comma)
		putc_unlocked(',', json->out);
	json->need_comma = true;
	if (key) {
		put_string(json->out, key);
		putc_unlocked(':', json->out);
	}
	return json->out;
}

static void open_bracket(struct tv_json *json, const char *key, char bracket)
{
	putc_unlocked(bracket, start_value(json, key));
	json->need_comma = false;
	json->depth++;
}

static void close_bracket(struct tv_json *json, char bracket)
{
	putc_unlocked(bracket, json->out);
	json->need_comma = --json->depth;
	if (!json->depth)
		putc_unlocked('\n', json->out);
}

void tv_json_object(struct tv_json *json, const char *key)
{
	open_bracket(json, key, '{');
}

void tv_json_object_end(struct tv_json *json)
{
	close_bracket(json, '}');
}

void tv_json_array(struct tv_json *json, const char *key)
{
	open_bracket(json, key, '[');
}

void tv_json_array_end(struct tv_json *json)
{
	close_bracket(json, ']');
}

void tv_json_string(struct tv_json *json, const char *key, const char *value)
{
	if (value)
		put_string(start_value(json, key), value);
	else
		tv_json_null(json, key);
}

void tv_json_u64(struct tv_json *json, const char *key, u64 value)
{
	fprintf(start_value(json, key), "%llu", value);
}

void tv_json_s64(struct tv_json *json, const char *key, s64 value)
{
	fprintf(start_value(json, key), "%lld", value);
}

void tv_json_double(struct tv_json *json, const char *key, double value)
{
	fprintf(start_value(json, key), "%.9g", value);
}

void tv_json_hex(struct tv_json *json, const char *key, u64 value)
{
	fprintf(start_value(json, key), "\"0x%llx\"", value);
}

void tv_json_bool(struct tv_json *json, const char *key, bool value)
{
	fputs(value ? "true" : "false", start_value(json, key));
}

void tv_json_null(struct tv_json *json, const char *key)
{
	fputs("null", start_value(json, key));
}
