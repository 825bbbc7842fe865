/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * doctor's verdict on each tracing PMU, for those who ask again and again. It is about the host, so
 * what holds back only this process, or only for now, is no failure. Only a real trace shows that a
 * PMU works, and that holds the PMU, so a verdict is kept until it is due or the host has changed.
 */
#ifndef TV_DOCTOR_SURVEY_H
#define TV_DOCTOR_SURVEY_H

#include "lib/counters/pmus.h"
#include "lib/host/host.h"

/* Whether @pmus are out of date even if the host has not changed. */
bool tv_survey_is_due(const struct tv_pmus *pmus);

/* Examines this host if @pmus are out of date, and returns whether it did. */
bool tv_survey_follow(struct tv_pmus *pmus);

/* Somebody has just recorded a trace, so a routine trial would only be in their way. */
void tv_survey_postpone(struct tv_pmus *pmus);

/*
 * For a process that asks once: the verdicts in the snapshot @from or, for NULL, this host's. Those
 * are tracevetd's or an earlier caller's where they still hold. @pmus is empty if there are none.
 */
void tv_survey_recall(struct tv_pmus *pmus, const char *from);

/* Brings @pmus up to date with @host, as it was at @now_ms with @stamp. Fails without memory. */
int tv_survey_judge(struct tv_pmus *pmus, const struct tv_host *host, u64 stamp, u64 now_ms);

#endif
