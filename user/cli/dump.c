// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdarg.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "lib/base/append.h"
#include "lib/pt/format.h"
#include "lib/pt/put.h"
#include "lib/scan/scan.h"

#define MAX_LINE (TV_PT_TEXT_SIZE + 128)

/* Copied whole, which is quicker than copying @length bytes. */
struct phrase {
	char text[63];
	u8 length;
};

/* A dump has about a line for each byte of trace, so lines are put together without stdio. */
struct dump {
	enum tv_pt_style style;
	struct phrase names[TV_PT_NR_TYPES];
	struct phrase short_packets[256]; /* most have one byte, which settles their text */
	struct phrase stream;
	s64 stream_index; /* -1 before the first line */
	char *next;
	char buffer[64 << 10];
};

static void flush(struct dump *dump)
{
	const size_t size = dump->next - dump->buffer;

	if (fwrite(dump->buffer, 1, size, stdout) != size) {
		cli_warn("cannot write the result: %m");
		exit(EXIT_CANNOT_TELL);
	}
	dump->next = dump->buffer;
}

static __printf(2, 3) void extend(struct phrase *phrase, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	tv_vappend(phrase->text, sizeof(phrase->text), fmt, args);
	va_end(args);
	phrase->length = strlen(phrase->text);
}

static char *put_phrase(char *text, const struct phrase *phrase)
{
	memcpy(text, phrase, sizeof(*phrase));
	return text + phrase->length;
}

static char *put_packet(const struct dump *dump, char *text, const struct tv_pt_packet *packet,
			u64 *last_ip)
{
	if (dump->style == TV_PT_JSON) {
		text = put_phrase(tv_put_string(text, ",\"type\":\""), &dump->names[packet->type]);
		text = tv_put_decimal(tv_put_string(text, "\",\"size\":"), packet->size);
	} else {
		text = put_phrase(text, &dump->names[packet->type]);
	}
	return tv_pt_format(text, packet, last_ip, dump->style);
}

static void make_phrases(struct dump *dump)
{
	for (enum tv_pt_type type = 0; type < TV_PT_NR_TYPES; type++)
		extend(&dump->names[type], "%s", tv_pt_type_name(type));
	for (size_t i = 0; i < ARRAY_SIZE(dump->short_packets); i++) {
		const u8 byte = i;
		struct tv_pt_packet packet;
		char text[MAX_LINE];

		if (tv_pt_decode(&packet, &byte, 1, &(u8){ 0 }))
			continue;
		put_packet(dump, text, &packet, &(u64){ 0 });
		extend(&dump->short_packets[i], "%s", text);
	}
}

static void change_stream(struct dump *dump, const struct tv_scan_stream *stream)
{
	const bool json = dump->style == TV_PT_JSON;

	dump->stream_index = stream->index;
	dump->stream = (struct phrase){};
	if (json)
		extend(&dump->stream, "{\"stream\":%u", stream->index);
	if (stream->cpu >= 0)
		extend(&dump->stream, json ? ",\"cpu\":%d" : "cpu%d  ", stream->cpu);
	else if (stream->tid > 0)
		extend(&dump->stream, json ? ",\"tid\":%d" : "tid%d  ", stream->tid);
}

static char *start_line(struct dump *dump, const struct tv_scan_stream *stream, u64 offset)
{
	char *text;

	if (stream->index != dump->stream_index)
		change_stream(dump, stream);
	text = put_phrase(dump->next, &dump->stream);
	if (dump->style == TV_PT_JSON)
		return tv_put_decimal(tv_put_string(text, ",\"offset\":"), offset);
	return tv_put_string(tv_put_hex(text, offset, 8), "  ");
}

static void end_line(struct dump *dump, char *text)
{
	if (dump->style == TV_PT_JSON)
		*text++ = '}';
	dump->next = tv_put_string(text, "\n");
	if (dump->buffer + sizeof(dump->buffer) - dump->next < MAX_LINE)
		flush(dump);
}

static __attribute__((flatten)) void print_packet(void *context,
						  const struct tv_scan_stream *stream,
						  const struct tv_pt_packet *packet, u64 offset,
						  u64 *last_ip)
{
	struct dump *dump = context;
	char *text = start_line(dump, stream, offset);

	if (packet->size == 1)
		text = put_phrase(text, &dump->short_packets[packet->bytes[0]]);
	else
		text = put_packet(dump, text, packet, last_ip);
	end_line(dump, text);
}

static void print_error(void *context, const struct tv_scan_finding *error)
{
	struct dump *dump = context;
	const bool json = dump->style == TV_PT_JSON;
	char *text = start_line(dump, &error->stream, error->pt.offset);

	text += sprintf(text, json ? ",\"type\":\"error\",\"name\":\"%s\"" : "error %s",
			tv_scan_finding_name(error));
	end_line(dump, text);
}

static int judge(const char *path, const struct tv_scan *scan)
{
	const struct tv_perf_damage *damage = &scan->info.damage;

	if (*damage->text)
		cli_warn("%s is damaged at offset %llu: %s", path, damage->offset, damage->text);
	else if (scan->has_pt && scan->verdict != TV_CLEAN)
		cli_warn("%s is %s; see 'tracevet scan'", path, tv_verdict_name(scan->verdict));
	if (scan->has_pt)
		return scan->verdict == TV_CLEAN ? EXIT_FINE : EXIT_FINDING;
	if (scan->aux_format)
		cli_warn("%s has %s trace, and only Intel PT is decoded", path, scan->aux_format);
	else
		cli_warn("%s has no Intel PT trace", path);
	return EXIT_CANNOT_TELL;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = { { "json", no_argument, NULL, 'j' }, {} };
	struct dump dump = { .style = TV_PT_TEXT, .stream_index = -1, .next = dump.buffer };
	const struct tv_scan_options listen = {
		.nr_threads = 1, .context = &dump, .packet = print_packet, .error = print_error
	};
	struct tv_error err;
	struct tv_scan scan;
	int status;

	while (cli_option(argc, argv, options) != -1)
		dump.style = TV_PT_JSON;
	if (argc - optind != 1)
		return cli_usage_error("name one recording, or - for standard input");
	make_phrases(&dump);
	status = tv_scan_path(&scan, argv[optind], &listen, &err);
	flush(&dump);
	if (status)
		return cli_fail(&err);
	status = judge(argv[optind], &scan);
	tv_scan_free(&scan);
	return status;
}

const struct command cmd_dump = {
	.name = "dump",
	.summary = "list the Intel PT packets of a recording",
	.help = "Usage: tracevet dump [OPTION]... FILE\n"
		"\n"
		"Lists one packet a line: its CPU or thread, its offset in that stream, its type\n"
		"and its payload, with compressed IPs expanded. FILE is anything that scan reads.\n"
		"Exits 1 if the recording is not clean, and 2 if it has no Intel PT.\n"
		"\n"
		"Options:\n"
		"  --json  print one JSON object for each packet\n"
		"\n"
		"Examples:\n"
		"  tracevet dump perf.data | less\n"
		"  tracevet dump trace.pt | grep -B20 -w -e ovf -e error\n",
	.run = run,
};
