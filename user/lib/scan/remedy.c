// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Works out what to change so that the next recording is whole.
 *
 * A ring has to hold all that is written while its recorder is held up: what it held this time, and
 * the burst that was lost. It needs twice that, since the recorder is woken only when a good part of
 * it is full. No ring helps a recorder that is slower than its job all the time.
 */
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "lib/base/append.h"
#include "lib/counters/buffers.h"
#include "lib/perfdata/cmdline.h"
#include "lib/scan/scanner.h"

#define CHEAP_AUX (2 * MIB)
#define SMALL_RECORD 64

/* Steady loss is this many bursts and this share, from a ring that rides out any ordinary stall. */
#define STEADY_BURSTS 16
#define STEADY_SHARE 0.1
#define AMPLE_RING (4 * MIB)
#define AMPLE_AUX (64 * MIB)

/* The recorders' defaults. */
#define PERF_USER_AUX (128 * KIB)
#define PERF_SCHED_PAGES 1024
#define SIMPLEPERF_PAGES 1024
#define SIMPLEPERF_AUX (4 * MIB)

struct remedy {
	struct tv_scanner *scanner;
	struct tv_cause *cause; /* whose advice is being written */
	u64 page, ring, aux; /* in bytes; the last two become those for the next run */
	struct tv_cause *last_enlarged;
	struct tv_perf_setting settings[2];
	size_t nr_settings;
};

static void __printf(2, 3) say(struct remedy *remedy, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	tv_vappend(remedy->cause->advice, sizeof(remedy->cause->advice), fmt, args);
	va_end(args);
}

static void begin_advice(struct remedy *remedy, struct tv_cause *cause)
{
	remedy->cause = cause;
	*cause->advice = '\0';
}

static u64 round_up_size(double bytes)
{
	u64 size = 4 * KIB;

	while (size < bytes && size < MIB << 20)
		size *= 2;
	return size;
}

/* No header has it, but all mappings are made of whole pages. */
static u64 page_size(const struct tv_scanner *scanner)
{
	const char *const arch = scanner->scan->info.arch;
	const u64 bits = scanner->map_bits;

	if (!bits || (!strstr(arch, "aarch64") && !strstr(arch, "ppc")) || bits % (16 * KIB))
		return 4 * KIB;
	return bits % (64 * KIB) ? 16 * KIB : 64 * KIB;
}

/* One half of -m: pages, or bytes with a unit. Returns 0 if there is none. */
static u64 parse_size(const char *text, u64 page)
{
	static const char units[] = "BKMG";
	char *end;
	const double number = strtoull(text, &end, 10);
	const char *const unit = *end ? strchr(units, toupper((u8)*end)) : NULL;

	if (!number)
		return 0;
	return round_up_size(MAX(number * (unit ? 1ULL << 10 * (unit - units) : page), page));
}

static u64 default_ring(const struct tv_perf_info *info, u64 page)
{
	const char *const subcommand = tv_perf_subcommand(info);

	if (info->simpleperf.is_recorder)
		return SIMPLEPERF_PAGES * page;
	if (!strcmp(subcommand, "sched") || !strcmp(subcommand, "lock") ||
	    !strcmp(subcommand, "kwork") || !strcmp(subcommand, "trace"))
		return PERF_SCHED_PAGES * page;
	return TV_DEFAULT_RING;
}

static u64 aux_size(const struct tv_scanner *scanner, const char *option, u64 page)
{
	const struct tv_scan *scan = scanner->scan;
	const char *const comma = strchr(option, ',');
	const u64 given =
		comma ? parse_size(comma + 1, page) :
			parse_size(tv_simpleperf_option(&scan->info, "--aux-buffer-size") ?: "", 1);
	const u64 filled = round_up_size(scanner->largest_payload);

	if (given)
		return given;
	if (scan->info.events.aux_watermark) /* perf asks to be woken when a quarter is full */
		return MAX(round_up_size(4.0 * scan->info.events.aux_watermark), filled);
	if (scan->info.simpleperf.is_recorder)
		return MAX(SIMPLEPERF_AUX, filled);
	/* perf's default depends on privilege, so the largest piece of trace has to tell. */
	return MAX(PERF_USER_AUX, scan->total.found[TV_MARK_TRUNCATED] ? filled : 4 * filled);
}

static void find_sizes(struct remedy *remedy)
{
	const struct tv_scanner *scanner = remedy->scanner;
	const struct tv_perf_info *info = &scanner->scan->info;
	const char *const option = tv_perf_option(info, 'm')		    ?:
					   tv_simpleperf_option(info, "-m") ?:
									      "";

	remedy->page = page_size(scanner);
	remedy->ring = parse_size(option, remedy->page) ?: default_ring(info, remedy->page);
	if (scanner->scan->aux_format)
		remedy->aux = aux_size(scanner, option, remedy->page);
}

static bool knows_command(const struct tv_perf_info *info)
{
	return tv_perf_is_record_command(info) || (info->simpleperf.is_recorder && info->command);
}

static bool is_steady(const struct tv_cause *cause, u64 nr_bursts)
{
	return nr_bursts >= STEADY_BURSTS && cause->share >= STEADY_SHARE;
}

/* Aims at half of the rate at which samples were kept. */
static void advise_on_rate(struct remedy *remedy)
{
	const struct tv_perf_info *info = &remedy->scanner->scan->info;
	const double factor = MAX(1 - remedy->cause->share, 1e-3) / 2,
		     rate = info->events.sample_rate;
	struct tv_perf_setting *setting = &remedy->settings[remedy->nr_settings];

	say(remedy, "No larger ring would help, as the recorder cannot keep up. ");
	if (remedy->cause->share < 0 || !rate || remedy->scanner->scan->aux_format ||
	    info->simpleperf.is_recorder) {
		say(remedy, "Record fewer events, or write to a faster disk.");
		return;
	}
	setting->letter = info->events.by_frequency ? 'F' : 'c';
	snprintf(setting->value, sizeof(setting->value), "%.0f",
		 info->events.by_frequency ? MAX(rate * factor, 1) : rate / factor);
	remedy->nr_settings++;
	say(remedy,
	    "Sample less often (-%c %s), %swrite to a faster disk, or record with --threads.",
	    setting->letter, setting->value,
	    info->events.sample_types & PERF_SAMPLE_STACK_USER ?
		    "copy less of each stack (--call-graph dwarf,2048), " :
		    "");
}

static void advise_on_ring(struct remedy *remedy, struct tv_cause *cause)
{
	const struct tv_scanner *scanner = remedy->scanner;
	const u64 samples = scanner->scan->total.samples;
	const double record = samples ? (double)scanner->sample_bytes / samples : SMALL_RECORD;
	/* A burst that was spread over two CPUs can fall on one the next time. */
	const double burst = MIN(cause->count, 2.0 * scanner->longest_burst) * record;
	const u64 ring = round_up_size(2 * (remedy->ring + burst));

	begin_advice(remedy, cause);
	say(remedy,
	    "The ring held " TV_SIZE_FORMAT "%s, and the longest burst lost about %.0f KiB more. ",
	    TV_SIZE(remedy->ring),
	    knows_command(&scanner->scan->info) ? "" : " if it had the default size",
	    MAX(scanner->longest_burst * record / KIB, 1));
	if (ring > TV_MAX_BUFFER ||
	    (remedy->ring >= AMPLE_RING && is_steady(cause, scanner->nr_bursts))) {
		advise_on_rate(remedy);
		return;
	}
	remedy->ring = ring;
	remedy->last_enlarged = cause;
	if (scanner->scan->info.simpleperf.is_recorder)
		say(remedy, "Enlarge it (simpleperf record -m %llu).", ring / remedy->page);
	else
		say(remedy, "Enlarge it to " TV_SIZE_FORMAT ".", TV_SIZE(ring));
}

/* What the buffer would have had to take in the longest stop, at the mean rate while it ran. */
static double aux_burst(const struct tv_scanner *scanner, u64 *nr_stops)
{
	const struct tv_scan *scan = scanner->scan;
	const u64 span = scanner->times.last - scanner->times.first;
	double most = 0;

	for (size_t i = 0; i < scan->nr_rows; i++) {
		const struct tv_scan_row *row = scan->rows[i];
		const struct tv_scan_stops *stops = &row->stops;
		const u64 longest =
			MAX(stops->longest, stops->since ? scanner->times.last - stops->since : 0);

		*nr_stops = MAX(*nr_stops, stops->count);
		if (stops->total && stops->total < span)
			most = MAX(most, (double)row->counts.aux_announced * longest /
						 (span - stops->total));
	}
	return most;
}

static void advise_on_aux(struct remedy *remedy, struct tv_cause *cause)
{
	const struct tv_scanner *scanner = remedy->scanner;
	u64 nr_stops = 0;
	const double burst = aux_burst(scanner, &nr_stops);
	/* A mean rate says little of a burst, so be generous where that is cheap or there is none. */
	const u64 least = MAX(4 * remedy->aux,
			      MIN(16 * remedy->aux, cause->share < 0 ? TV_MAX_BUFFER : CHEAP_AUX));
	const u64 aux = MIN(MAX(round_up_size(2 * (remedy->aux + burst)), least), TV_MAX_BUFFER);
	const bool sink_may_be_fixed = !strcmp(scanner->aux_pmu, "cs_etm");

	begin_advice(remedy, cause);
	if (sink_may_be_fixed && !scanner->nr_filled) {
		say(remedy, TV_FAILED_START_ADVICE);
		return;
	}
	say(remedy, "The AUX buffer held " TV_SIZE_FORMAT ". ", TV_SIZE(remedy->aux));
	if (aux <= remedy->aux || (remedy->aux >= AMPLE_AUX && is_steady(cause, nr_stops))) {
		say(remedy,
		    "No larger one would help, as the recorder cannot keep up. Trace less "
		    "(//u, --filter), keep only snapshots (-S), or write to a faster disk.");
		return;
	}
	remedy->aux = aux;
	remedy->last_enlarged = cause;
	if (scanner->scan->info.simpleperf.is_recorder)
		say(remedy, "Enlarge it (simpleperf record --aux-buffer-size " TV_SIZE_FORMAT ")",
		    TV_SIZE(aux));
	else
		say(remedy, "Enlarge it to " TV_SIZE_FORMAT, TV_SIZE(aux));
	say(remedy, ", or trace less (--filter).%s",
	    sink_may_be_fixed ? " If the sink is an ETF, its size is fixed and only that helps." :
				"");
}

static void set_sizes(struct remedy *remedy)
{
	struct tv_perf_setting *setting = &remedy->settings[remedy->nr_settings++];
	struct tv_scan *scan = remedy->scanner->scan;

	setting->letter = 'm';
	snprintf(setting->value, sizeof(setting->value), "%s",
		 tv_mmap_pages((struct tv_perf_sizes){ remedy->ring, remedy->aux }).text);
	remedy->cause = remedy->last_enlarged;
	if (!tv_perf_is_record_command(&scan->info))
		say(remedy, " Use perf record -m %s.", setting->value);
	tv_mlock_command(scan->next_sysctl, remedy->ring, remedy->aux, remedy->page);
}

void tv_scanner_advise(struct tv_scanner *scanner)
{
	struct tv_scan *scan = scanner->scan;
	struct remedy remedy = { .scanner = scanner };

	if (scan->verdict < TV_LOSSY || !scan->is_perf)
		return;
	find_sizes(&remedy);
	tv_for_each_cause(cause, &scan->causes) {
		if (cause->kind == TV_CAUSE_LOST_RECORDS)
			advise_on_ring(&remedy, cause);
		else if (cause->kind == TV_CAUSE_TRUNCATED && scan->aux_format)
			advise_on_aux(&remedy, cause);
	}
	if (remedy.last_enlarged && !scan->info.simpleperf.is_recorder)
		set_sizes(&remedy);
	if (remedy.nr_settings)
		scan->next_command =
			tv_perf_rewrite_command(&scan->info, remedy.settings, remedy.nr_settings);
}
