// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <err.h>
#include <getopt.h>
#include <stdlib.h>

#include <tracevet/number.h>
#include <tracevet/version.h>

#include "daemon/jobs.h"
#include "daemon/options.h"
#include "lib/base/escape.h"
#include "lib/counters/feed.h"
#include "lib/counters/snapshot.h"

static const char help[] =
	"Usage: tracevetd [--listen ADDRESS:PORT] [--dir DIR] [OPTION]...\n"
	"\n"
	"Keeps this host's trace loss and error counters where programs without\n"
	"privilege can read them: in a snapshot for 'tracevet errors', in tracevet.prom\n"
	"for node_exporter's textfile collector and, if asked, at /metrics. The counts\n"
	"come from the tracevet module while it is loaded, and from BPF otherwise. It\n"
	"reads them on a timer, and whenever 'tracevet errors' needs them fresh. It runs\n"
	"in the foreground, as root, until SIGTERM or SIGINT.\n"
	"\n"
	"Options:\n"
	"  --listen ADDRESS:PORT  serve /metrics there; a bare PORT is on 127.0.0.1\n"
	"  --dir DIR              keep the files in DIR (default " TV_DAEMON_DIR ")\n"
	"  --interval S           read the counters every S seconds (default 15)\n"
	"  --producer NAME        use only 'module' or only 'bpf'\n"
	"  --jobs N               count up to N jobs of users' 'tracevet run' (default 64)\n"
	"  --ringbufs             have BPF count the drops of all BPF ring buffers\n"
	"  --version              print the version\n"
	"  -h, --help             print this help\n"
	"\n"
	"Examples:\n"
	"  tracevetd\n"
	"  tracevetd --listen 9477\n"
	"  tracevetd --listen 0.0.0.0:9477 --interval 5\n";

static __attribute__((noreturn)) void usage_error(const char *problem, const char *argument)
{
	errx(EXIT_CANNOT_RUN, "%s '%s'\nSee 'tracevetd --help'.", problem, tv_escaped(argument));
}

static unsigned int parse_interval(const char *text)
{
	char *end;
	const double seconds = strtod(text, &end);

	if (*end || !(seconds >= 0.05 && seconds <= 60))
		usage_error("--interval takes 0.05 to 60 seconds, not", text);
	return (unsigned int)(seconds * 1000);
}

static unsigned int parse_producer(const char *text)
{
	if (!strcasecmp(text, "module"))
		return TV_FEED_MODULE;
	if (strcasecmp(text, "bpf") != 0)
		usage_error("--producer takes 'module' or 'bpf', not", text);
	return TV_FEED_BPF;
}

static unsigned int parse_jobs(const char *text)
{
	u64 jobs;

	static_assert(MAX_JOBS == 1024, "the message has it");
	if (!tv_parse_u64(text, &jobs) || jobs > MAX_JOBS)
		usage_error("--jobs takes 0 to 1024, not", text);
	return jobs;
}

void options_parse(struct options *options, int argc, char **argv)
{
	static const struct option known[] = {
		{ "listen", required_argument, NULL, 'l' },
		{ "dir", required_argument, NULL, 'd' },
		{ "interval", required_argument, NULL, 'i' },
		{ "producer", required_argument, NULL, 'p' },
		{ "jobs", required_argument, NULL, 'j' },
		{ "ringbufs", no_argument, NULL, 'r' },
		{ "version", no_argument, NULL, 'V' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};

	*options = (struct options){ .dir = TV_DAEMON_DIR,
				     .interval_ms = 15000,
				     .max_jobs = 64,
				     .producers = TV_FEED_MODULE | TV_FEED_BPF };
	for (int opt, at = 1; (opt = getopt_long(argc, argv, "+:h", known, NULL)) != -1;
	     at = optind) {
		if (opt == 'l')
			options->listen = optarg;
		else if (opt == 'd')
			options->dir = optarg;
		else if (opt == 'i')
			options->interval_ms = parse_interval(optarg);
		else if (opt == 'p')
			options->producers = parse_producer(optarg);
		else if (opt == 'j')
			options->max_jobs = parse_jobs(optarg);
		else if (opt == 'r')
			options->ringbufs = true;
		else if (opt == 'V' || opt == 'h')
			exit(fputs(opt == 'h' ? help : "tracevetd " TV_VERSION "\n", stdout) < 0);
		else
			usage_error(opt == ':' ? "no value after" : "unknown option", argv[at]);
	}
	if (optind < argc)
		usage_error("unexpected argument", argv[optind]);
}
