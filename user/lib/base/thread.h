/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TV_BASE_THREAD_H
#define TV_BASE_THREAD_H

#include <pthread.h>

/* pthread_create() for a thread that takes none of the signals that are sent to the process. */
int tv_thread_start(pthread_t *thread, void *(*work)(void *arg), void *arg);

#endif
