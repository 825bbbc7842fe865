/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Turns a reading into the snapshot's files and the metrics, and hands them out. */
#ifndef TV_DAEMON_PUBLISH_H
#define TV_DAEMON_PUBLISH_H

#include "daemon/directory.h"
#include "daemon/privacy.h"
#include "daemon/server.h"
#include "lib/counters/feed.h"
#include "lib/counters/pmus.h"
#include "lib/cpu/cpus.h"

struct publisher {
	struct directory dir;
	struct server server;
	struct privacy privacy;
	unsigned int max_age;
	struct tv_cpus cpus;
	char *online; /* the list of online CPUs for which those were read */
	bool cpus_saved;
	struct tv_pmus pmus;
	u64 saved_due_ms; /* theirs as last written, which any change to them moves */
};

/* Brings the CPUs and PMUs up to date, and returns whether there is something new to publish. */
bool publisher_follow_host(struct publisher *pub, bool may_have_changed);

/*
 * @set is by program. The other views are read from @feed, or for NULL left as they are. The server
 * gets the metrics even if the files cannot be written.
 */
int publish(struct publisher *pub, const struct tv_counters *set, struct tv_feed *feed,
	    struct tv_error *err);
void publisher_close(struct publisher *pub);

#endif
