/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* When the counters are read, and when a reading that tells nothing new is published anyway. */
#ifndef TV_DAEMON_SCHEDULE_H
#define TV_DAEMON_SCHEDULE_H

#include <tracevet/types.h>

/* Times are on tv_clock_ms(). */
struct schedule {
	unsigned int interval_ms;
	s64 reading_due_ms, heartbeat_due_ms;
	s64 hurry_end_ms;
	int module_fd; /* polls as readable when the module may have come or gone; or -1 */
};

void schedule_open(struct schedule *schedule, unsigned int interval_ms);
void schedule_close(struct schedule *schedule);

/* The seconds after which readers must refuse what was published. */
unsigned int schedule_max_age(unsigned int interval_ms);

/* For when module_fd is readable. */
void schedule_follow_module(struct schedule *schedule);

/* A reading that began at @began_ms is over. */
void schedule_next(struct schedule *schedule, s64 began_ms, bool published);

#endif
