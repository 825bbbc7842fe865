/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Prometheus's text format, version 0.0.4; docs/monitoring.md lists the metrics. */
#ifndef TV_COUNTERS_PROMETHEUS_H
#define TV_COUNTERS_PROMETHEUS_H

#include <stdio.h>

#include "lib/counters/counters.h"
#include "lib/counters/pmus.h"
#include "lib/cpu/cpus.h"

/* Writes nothing where @cpus has no core types. */
void tv_prometheus_write_cpus(FILE *out, const struct tv_cpus *cpus);

/* Writes nothing where @pmus is empty. */
void tv_prometheus_write_pmus(FILE *out, const struct tv_pmus *pmus);

/*
 * @set is merged and, where they are known, has program labels (TV_FEED_PROGRAMS). A set without a
 * producer is written as tracevet_up 0.
 */
void tv_prometheus_write(FILE *out, const struct tv_counters *set);

#endif
