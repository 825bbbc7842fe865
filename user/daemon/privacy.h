/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Users must learn no more about one another from tracevetd than from /proc. */
#ifndef TV_DAEMON_PRIVACY_H
#define TV_DAEMON_PRIVACY_H

#include <stdio.h>

#include "lib/counters/counters.h"

/* All zeros to begin with. */
struct privacy {
	FILE *mounts;
	bool hides_processes; /* the host's /proc has hidepid, or that is not known */
};

/* Looks again if the mounts have changed. Returns whether the answer has. */
bool privacy_follow(struct privacy *privacy);
void privacy_close(struct privacy *privacy);

/* Whether everyone may have @view as it is. If not, the second takes out what they may not. */
bool privacy_allows(const struct privacy *privacy, enum tv_view view);
void privacy_redact(const struct privacy *privacy, enum tv_view view, struct tv_counters *set);

#endif
