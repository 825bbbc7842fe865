// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "cli/commands.h"
#include "lib/pt/format.h"
#include "lib/pt/put.h"
#include "lib/scan/scan.h"

#define MAX_LINE (TV_PT_TEXT_SIZE + 128)

/* A dump has about a line for each byte of trace, so lines are put together without stdio. */
struct dump {
	enum tv_pt_style style;
	struct {
		char text[TV_PUT_SLACK];
		size_t length;
	} names[TV_PT_NR_TYPES];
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

static char *start_text(char *text, const struct tv_scan_stream *stream, u64 offset)
{
	if (stream->cpu >= 0)
		text = tv_put_string(tv_put_decimal(tv_put_string(text, "cpu"), stream->cpu), "  ");
	else if (stream->tid > 0)
		text = tv_put_string(tv_put_decimal(tv_put_string(text, "tid"), stream->tid), "  ");
	return tv_put_string(tv_put_hex(text, offset, 8), "  ");
}

static char *start_json(char *text, const struct tv_scan_stream *stream, u64 offset)
{
	text = tv_put_decimal(tv_put_string(text, "{\"stream\":"), stream->index);
	if (stream->cpu >= 0)
		text = tv_put_decimal(tv_put_string(text, ",\"cpu\":"), stream->cpu);
	else if (stream->tid > 0)
		text = tv_put_decimal(tv_put_string(text, ",\"tid\":"), stream->tid);
	return tv_put_decimal(tv_put_string(text, ",\"offset\":"), offset);
}

static char *put_name(const struct dump *dump, char *text, enum tv_pt_type type)
{
	memcpy(text, dump->names[type].text, sizeof(dump->names[type].text));
	return text + dump->names[type].length;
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
	char *text;

	if (dump->style == TV_PT_JSON) {
		text = tv_put_string(start_json(dump->next, stream, offset), ",\"type\":\"");
		text = tv_put_string(put_name(dump, text, packet->type), "\",\"size\":");
		text = tv_put_decimal(text, packet->size);
	} else {
		text = put_name(dump, start_text(dump->next, stream, offset), packet->type);
	}
	end_line(dump, tv_pt_format(text, packet, last_ip, dump->style));
}

static void print_error(void *context, const struct tv_scan_finding *error)
{
	struct dump *dump = context;
	const bool json = dump->style == TV_PT_JSON;
	char *text = (json ? start_json : start_text)(dump->next, &error->stream, error->pt.offset);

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
	struct dump dump = { .style = TV_PT_TEXT, .next = dump.buffer };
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
	for (enum tv_pt_type type = 0; type < TV_PT_NR_TYPES; type++)
		dump.names[type].length =
			sprintf(dump.names[type].text, "%s", tv_pt_type_name(type));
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
