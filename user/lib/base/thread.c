// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <signal.h>

#include "lib/base/thread.h"

int tv_thread_start(pthread_t *thread, void *(*work)(void *arg), void *arg)
{
	sigset_t blocked, given;
	int ret;

	/* A fault would kill the process if its signal were blocked. */
	sigfillset(&blocked);
	sigdelset(&blocked, SIGBUS);
	sigdelset(&blocked, SIGSEGV);
	pthread_sigmask(SIG_SETMASK, &blocked, &given);
	ret = pthread_create(thread, NULL, work, arg);
	pthread_sigmask(SIG_SETMASK, &given, NULL);
	return ret;
}
