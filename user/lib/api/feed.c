// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>

#include "lib/api/api.h"
#include "lib/counters/follower.h"

static_assert((int)TRACEVET_FROM_MODULE == (int)TV_FEED_MODULE &&
		      (int)TRACEVET_FROM_BPF == (int)TV_FEED_BPF &&
		      (int)TRACEVET_FROM_DAEMON == (int)TV_FEED_DAEMON,
	      "the producers are passed on as they are");

struct tracevet_feed {
	struct tv_follower follower;
};

struct tracevet_feed *tracevet_feed_new(const struct tracevet_feed_options *options,
					struct tracevet_error *error)
{
	struct tracevet_feed_options taken;
	struct tracevet_feed *feed;

	if (tv_api_take(&taken, sizeof(taken), options, error))
		return NULL;
	if (taken.producers & ~(TV_FEED_ANY | TRACEVET_WITH_RINGBUFS)) {
		tv_api_say(error, TRACEVET_E_USAGE, "%#x is no set of producers", taken.producers);
		return NULL;
	}
	feed = calloc(1, sizeof(*feed));
	if (!feed) {
		tv_api_no_memory(error);
		return NULL;
	}
	feed->follower.flags = ((taken.producers & TV_FEED_ANY) ?: TV_FEED_ANY) | TV_FEED_FRESH |
			       (taken.producers & TRACEVET_WITH_RINGBUFS ? TV_FEED_RINGBUFS : 0) |
			       (taken.by_program ? TV_FEED_PROGRAMS : 0);
	feed->follower.returns_to_module = true;
	tv_api_ok(error);
	return feed;
}

struct tracevet_counters *tracevet_feed_read(struct tracevet_feed *feed,
					     struct tracevet_error *error)
{
	struct tv_counters set = { 0 };
	struct tv_error err;

	if (tv_api_lacks(error, feed))
		return NULL;
	if (!tv_follower_read(&feed->follower, &set, &err))
		return tv_api_wrap_counters(&set, feed->follower.flags & TV_FEED_PROGRAMS, error);
	tv_api_fail(error, TRACEVET_E_UNAVAILABLE, &err);
	return NULL;
}

void tracevet_feed_free(struct tracevet_feed *feed)
{
	if (feed)
		tv_follower_close(&feed->follower);
	free(feed);
}
