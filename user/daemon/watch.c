// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sys/param.h>

#include "daemon/watch.h"
#include "lib/base/clock.h"
#include "lib/counters/module.h"

/* A try at BPF can take far more work than looking for the module, so the wait follows its cost. */
#define BPF_RETRY_FACTOR 10000
#define MAX_BPF_RETRY_MS 300000

void watch_close(struct watch *watch)
{
	if (watch->feed.producer)
		tv_feed_close(&watch->feed);
	watch->feed = (struct tv_feed){ 0 };
}

/* The present producer is given up only once the new one has been read. */
static int switch_to(struct watch *watch, enum tv_feed_flags kind, struct tv_counters *set,
		     struct tv_error *err)
{
	struct tv_feed feed;

	if (!(watch->allowed & kind) || tv_feed_open(&feed, kind | TV_FEED_PROGRAMS, err))
		return -1;
	if (tv_feed_read(&feed, set, err)) {
		tv_feed_close(&feed);
		return -1;
	}
	watch_close(watch);
	watch->feed = feed;
	return 0;
}

static int switch_to_bpf(struct watch *watch, struct tv_counters *set)
{
	const s64 start = tv_clock_ms();

	if (start < watch->bpf_retry_ms)
		return -1;
	if (!switch_to(watch, TV_FEED_BPF, set, &watch->bpf_failure))
		return 0;
	watch->bpf_retry_ms =
		start + MIN(BPF_RETRY_FACTOR * (tv_clock_ms() - start), MAX_BPF_RETRY_MS);
	return -1;
}

static void explain_silence(const struct watch *watch, struct tv_counters *set)
{
	const char *module = watch->module_failure.text, *bpf = watch->bpf_failure.text;
	struct tv_error reason;

	tv_error_set(&reason, "%s%s%s", module, *module && *bpf ? "; " : "", bpf);
	tv_counters_free(set);
	set->time = time(NULL);
	for (enum tv_source_id id = 0; id < TV_NR_SOURCES; id++)
		tv_counters_add_source(set, tv_source_name(id), NULL, reason.text);
}

void watch_read(struct watch *watch, struct tv_counters *set)
{
	struct tv_error unused;

	if (watch->feed.kind == TV_FEED_BPF && tv_module_is_loaded() &&
	    !switch_to(watch, TV_FEED_MODULE, set, &watch->module_failure))
		return;
	if (watch->feed.producer && !tv_feed_read(&watch->feed, set, &unused))
		return;
	watch_close(watch);
	if (switch_to(watch, TV_FEED_MODULE, set, &watch->module_failure) &&
	    switch_to_bpf(watch, set))
		explain_silence(watch, set);
}
