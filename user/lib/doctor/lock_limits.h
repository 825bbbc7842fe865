/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What this user can lock, and what the limits must become for more. Private to this folder. */
#ifndef TV_DOCTOR_LOCK_LIMITS_H
#define TV_DOCTOR_LOCK_LIMITS_H

#include "lib/doctor/diagnosis.h"

#define TV_LEAST_AUX (8 << 10) /* perf refuses less */

/* Works out the sizes in @d, which the checks and the functions below go by. */
void tv_size_buffers(struct tv_diagnosis *d);

/* Whether the trial was given a smaller AUX buffer than the limits allow. */
bool tv_is_held_back(const struct tv_host *host);

/* Whether the locked memory limit refuses the job's buffers. */
bool tv_exceeds_lock_limit(const struct tv_diagnosis *d);

/* Either of these, in bytes, lets the job map. No perf_event_mlock_kb is advised where it is 0. */
u64 tv_memlock_needed(const struct tv_diagnosis *d);
u64 tv_mlock_needed(const struct tv_diagnosis *d);

#endif
