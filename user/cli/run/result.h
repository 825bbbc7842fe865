/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What `run` found, for people and for programs. */
#ifndef TV_CLI_RUN_RESULT_H
#define TV_CLI_RUN_RESULT_H

#include <stdio.h>

#include "cli/run/job.h"
#include "lib/job/recordings.h"

struct result {
	const char *command;
	const struct job *job;
	const struct tv_judgement *judgement;
	const struct tv_recordings *recordings;

	struct tv_counters counters;
	tv_counter_mask told; /* those that the recordings tell of in full */
	u64 nr_recorders;
	bool lacks_recorder; /* and one was expected */
	s64 nr_decoders, nr_cuda_users; /* processes, or -1 if they were not asked for */
};

void result_print(FILE *out, const struct result *result);
void result_json(FILE *out, const struct result *result);

#endif
