// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/sigbus.h"
#include "lib/aux/listing.h"
#include "lib/scan/scan.h"

static void write_lines(const char *text, size_t size)
{
	if (fwrite(text, 1, size, stdout) != size) {
		cli_warn("cannot write the result: %m");
		exit(EXIT_CANNOT_TELL);
	}
}

static int judge(const char *path, const struct tv_scan *scan)
{
	const struct tv_perf_damage *damage = &scan->info.damage;

	if (*damage->text)
		cli_warn("%s is damaged at offset %llu: %s", path, damage->offset, damage->text);
	else if (scan->decoder && scan->verdict != TV_CLEAN)
		cli_warn("%s is %s; see 'tracevet scan'", path, tv_verdict_name(scan->verdict));
	if (scan->decoder)
		return scan->verdict == TV_CLEAN ? EXIT_FINE : EXIT_FINDING;
	if (scan->aux_format)
		cli_warn("%s has %s trace, and only Intel PT is decoded", path,
			 scan->aux_format->name);
	else
		cli_warn("%s has no Intel PT trace", path);
	return EXIT_CANNOT_TELL;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = { { "json", no_argument, NULL, 'j' }, {} };
	struct tv_listing listing;
	const struct tv_scan_options listen = { .map = cli_file_map(), .listing = &listing };
	bool json = false;
	struct tv_error err;
	struct tv_scan scan;
	int status;

	while (cli_option(argc, argv, options) != -1)
		json = true;
	if (argc - optind != 1)
		return cli_usage_error("name one recording, or - for standard input");
	tv_listing_init(&listing, json, write_lines);
	status = tv_scan_path(&scan, argv[optind], &listen, &err);
	tv_listing_flush(&listing);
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
