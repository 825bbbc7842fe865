// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <malloc.h>
#include <sys/param.h>

#include "lib/base/clock.h"
#include "lib/counters/follower.h"
#include "lib/counters/module.h"

/*
 * A try at BPF can take far more work than looking for the module, so the wait follows its cost.
 * It doubles with each such failure, since a kernel that refused the programs seldom relents.
 */
#define BPF_RETRY_FACTOR 10000
#define MAX_FIRST_BPF_RETRY_MS 300000
#define MAX_BPF_DOUBLINGS 6

void tv_follower_close(struct tv_follower *follower)
{
	tv_feed_close(&follower->feed);
}

/* The present producer is given up only once the new one has been read. */
static int switch_to(struct tv_follower *follower, enum tv_feed_flags kind, struct tv_counters *set,
		     struct tv_error *err)
{
	struct tv_feed feed;

	if (tv_feed_open(&feed, kind | (follower->flags & ~TV_FEED_ANY), err))
		return -1;
	if (tv_feed_read(&feed, set, err)) {
		tv_feed_close(&feed);
		return -1;
	}
	tv_follower_close(follower);
	follower->feed = feed;
	return 0;
}

static s64 thread_cpu_ns(void)
{
	struct timespec used;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return used.tv_sec * TV_NS_PER_S + used.tv_nsec;
}

void tv_follower_retry(struct tv_follower *follower)
{
	follower->bpf_retry_ms = 0;
	follower->bpf_doublings = 0;
}

static void put_off_bpf(struct tv_follower *follower, s64 cost_ms)
{
	const s64 wait_ms = MIN(BPF_RETRY_FACTOR * cost_ms, MAX_FIRST_BPF_RETRY_MS);

	if (!wait_ms)
		return;
	follower->bpf_retry_ms = tv_clock_ms() + (wait_ms << follower->bpf_doublings);
	follower->bpf_doublings = MIN(follower->bpf_doublings + 1, MAX_BPF_DOUBLINGS);
	/* libbpf has freed its copy of the kernel's BTF, which the allocator would keep. */
	malloc_trim(0);
}

static int switch_to_bpf(struct tv_follower *follower, struct tv_counters *set,
			 struct tv_error *err)
{
	if (tv_clock_ms() >= follower->bpf_retry_ms) {
		const s64 start_ns = thread_cpu_ns();

		if (!switch_to(follower, TV_FEED_BPF, set, &follower->bpf_failure)) {
			tv_follower_retry(follower);
			return 0;
		}
		put_off_bpf(follower, (thread_cpu_ns() - start_ns) / 1000000);
	}
	*err = follower->bpf_failure;
	return -1;
}

static int find_producer(struct tv_follower *follower, struct tv_counters *set,
			 struct tv_error *err)
{
	struct tv_error why;

	err->text[0] = '\0';
	for (unsigned int kind = 1; kind & TV_FEED_ANY; kind <<= 1) {
		if (!(follower->flags & kind))
			continue;
		if (!(kind == TV_FEED_BPF ? switch_to_bpf(follower, set, &why) :
					    switch_to(follower, kind, set, &why)))
			return 0;
		tv_error_add(err, &why);
	}
	return -1;
}

static bool should_return_to_module(const struct tv_follower *follower)
{
	return follower->returns_to_module && follower->feed.kind == TV_FEED_BPF &&
	       follower->flags & TV_FEED_MODULE && tv_module_is_loaded();
}

int tv_follower_read(struct tv_follower *follower, struct tv_counters *set, struct tv_error *err)
{
	if (should_return_to_module(follower) && !switch_to(follower, TV_FEED_MODULE, set, err))
		return 0;
	if (follower->feed.producer && !tv_feed_read(&follower->feed, set, err))
		return 0;
	tv_follower_close(follower);
	if (!find_producer(follower, set, err))
		return 0;
	tv_counters_free(set);
	set->time = time(NULL);
	for (enum tv_source_id id = 0; id < TV_NR_SOURCES; id++)
		tv_counters_add_source(set, tv_source_name(id), NULL, err->text);
	return -1;
}
