/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A library such as NCCL asks for the attributes of each of its kernels to learn which ones this GPU
 * can run. "No image" is then an answer. It is a failure only in a program that found no kernel at
 * all, which was built for another GPU.
 */
#ifndef TV_CUDA_SURVEY_H
#define TV_CUDA_SURVEY_H

#include "lib/job/prober.h"
#include "plugins/cuda/failure.h"

/* Has the BPF program count the kernels found. If the map is full, the answers count as failures. */
void survey_watch(int failures, union call_site site, const struct tv_contents *contents);

/* Whether an entry of the map belongs to a survey, and so is no failure. */
bool survey_owns(int failures, const struct failure *entry);

#endif
