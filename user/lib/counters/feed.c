// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "lib/base/plugin.h"
#include "lib/counters/daemon.h"
#include "lib/counters/module.h"
#include "lib/counters/relay.h"

static const struct tv_producer *find_producer(enum tv_feed_flags kind, unsigned int flags,
					       struct tv_error *err)
{
	if (kind == TV_FEED_BPF)
		return tv_plugin_load(TV_BPF_PLUGIN, TV_BPF_SYMBOL, err);
	if (kind == TV_FEED_MODULE)
		return &tv_module_producer;
	return flags & TV_FEED_JOB ? &tv_relay_producer : &tv_daemon_producer;
}

int tv_feed_open(struct tv_feed *feed, unsigned int flags, struct tv_error *err)
{
	return tv_feed_open_scope(feed, flags, &(struct tv_scope){ .peer = -1 }, err);
}

int tv_feed_open_scope(struct tv_feed *feed, unsigned int flags, const struct tv_scope *scope,
		       struct tv_error *err)
{
	struct tv_error why;

	*feed = (struct tv_feed){ 0 };
	feed->flags = flags;
	err->text[0] = '\0';
	for (unsigned int kind = 1; kind & TV_FEED_ANY; kind <<= 1) {
		if (!(flags & kind))
			continue;
		feed->kind = kind;
		feed->producer = find_producer(kind, flags, &why);
		feed->state = feed->producer ? feed->producer->open(flags, scope, &why) : NULL;
		if (feed->state)
			return 0;
		tv_error_add(err, &why);
	}
	*feed = (struct tv_feed){ 0 };
	return -1;
}

int tv_feed_read(struct tv_feed *feed, struct tv_counters *set, struct tv_error *err)
{
	tv_counters_free(set);
	if (feed->producer->read(feed->state, feed->flags, set, err))
		return -1;
	/* What was asked for is no aside. */
	for (size_t i = 0; feed->flags & TV_FEED_RINGBUFS && i < set->nr_sources; i++) {
		if (!strcmp(set->sources[i].name, tv_source_name(TV_SOURCE_RINGBUF)))
			set->sources[i].is_aside = false;
	}
	return 0;
}

int tv_feed_read_also(struct tv_feed *feed, enum tv_view view, struct tv_counters *set,
		      struct tv_error *err)
{
	const unsigned int flags = feed->flags % TV_FEED_BY(1) & ~TV_FEED_FRESH;

	tv_counters_free(set);
	return feed->producer->read(feed->state, flags | TV_FEED_BY(view), set, err);
}

void tv_feed_close(struct tv_feed *feed)
{
	if (feed->state)
		feed->producer->close(feed->state);
	*feed = (struct tv_feed){ 0 };
}

int tv_feed_fd(const struct tv_feed *feed)
{
	const struct tv_producer *producer = feed->producer;

	return producer && producer->recorders_fd ? producer->recorders_fd(feed->state) : -1;
}

void tv_feed_step(const struct tv_feed *feed, tv_recorder_call *call, void *context)
{
	feed->producer->take_recorders(feed->state, call, context);
}

int tv_feed_read_once(unsigned int flags, struct tv_counters *set, struct tv_error *err)
{
	struct tv_feed feed;
	int ret;

	if (tv_feed_open(&feed, flags, err))
		return -1;
	ret = tv_feed_read(&feed, set, err);
	tv_feed_close(&feed);
	return ret;
}
