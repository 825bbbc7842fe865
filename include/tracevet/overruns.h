/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * How the statistics of ftrace's ring buffers become counts, for the module and BPF alike.
 *
 * The kernel counts what each CPU's buffer loses, so nothing has to run for an event. A producer
 * looks at those figures, and counts what they have gained, at these moments:
 *
 *	a reading of the counters
 *	before a buffer is cleared or its instance removed, which ends the figures
 *	when a reader comes or goes, which changes whose loss it is
 *
 * A reader is an open file that consumes events. The gain goes to the newest reader of that CPU,
 * or with none, to the kind "unread".
 */
#ifndef TRACEVET_OVERRUNS_H
#define TRACEVET_OVERRUNS_H

#include <tracevet/counters.h>

#define TV_TEXT_PIPE "trace_pipe"
#define TV_RAW_PIPE "trace_pipe_raw"

/* The label of the instance at the root of tracefs, which has no name. */
#define TV_TOP_INSTANCE "top"

#define TV_MAX_INSTANCES 64
#define TV_BUFFERS_PER_INSTANCE 2 /* a snapshot swaps them */

/* The codes that come from a buffer's statistics are the first ones. */
#define TV_NR_FTRACE_STATS (TV_FTRACE_DROPPED + 1)

/* trace-cmd and perfetto open a file for each CPU of each instance. */
static inline u32 tv_reader_limit(u32 nr_cpus)
{
	return 256 + 16 * nr_cpus;
}

/* A reader's @cpu_file is negative if it reads all CPUs. */
static inline bool tv_reads_cpu(int cpu_file, int cpu)
{
	return cpu_file < 0 || cpu_file == cpu;
}

/* Nested writers that wrap round the buffer turn new events away too, in either mode. */
static inline u64 tv_ftrace_dropped(u64 dropped_events, u64 commit_overrun)
{
	return dropped_events + commit_overrun;
}

/*
 * What was lost before a reader came is a flight recorder's past, and not the reader's loss. But
 * trace-cmd clears the buffers, forks its readers and starts tracing without waiting for them. So a
 * raw reader that is a mere fork of the process that last cleared the buffer has come late.
 */
static inline bool tv_reader_is_late(bool is_raw, bool is_mere_fork, int parent, int cleared_by)
{
	return is_raw && is_mere_fork && cleared_by && parent == cleared_by;
}

/* A figure was @seen at the last look. It falls only if the buffer was cleared unseen. */
static inline u64 tv_ftrace_gain(u64 seen, u64 now)
{
	return now < seen ? now : now - seen;
}

#endif
