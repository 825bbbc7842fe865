// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <tracevet/follow.h>

#include "daemon/jobs.h"
#include "lib/base/escape.h"
#include "lib/counters/relay.h"

#define CLIENT_FD 3

static int listen_in(const struct directory *dir)
{
	const int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	struct sockaddr_un address = { AF_UNIX, "" };
	mode_t mask;
	int ret;

	if (fd < 0)
		return -1;
	/* The directory's own path may be too long for an address. */
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/" TV_RELAY_SOCKET,
		 dir->fd);
	unlinkat(dir->fd, TV_RELAY_SOCKET, 0);
	mask = umask(0111);
	ret = bind(fd, (const struct sockaddr *)&address, sizeof(address)) ?: listen(fd, SOMAXCONN);
	umask(mask);
	if (!ret)
		return fd;
	close(fd);
	return -1;
}

void jobs_offer(struct jobs *jobs, const struct directory *dir)
{
	if (!jobs->limit || (jobs->listener >= 0 && !faccessat(dir->fd, TV_RELAY_SOCKET, F_OK, 0)))
		return;
	if (jobs->listener >= 0)
		close(jobs->listener);
	jobs->listener = listen_in(dir);
	if (jobs->listener < 0 && !jobs->has_complained)
		warn("cannot take users' jobs: %s/" TV_RELAY_SOCKET, tv_escaped(dir->path));
	jobs->has_complained = jobs->listener < 0;
}

/* It must not keep the daemon's lock, tickets or hooks alive. */
static __attribute__((noreturn)) void become_job(int client, const struct job_terms *terms)
{
	sigset_t none;

	prctl(PR_SET_NAME, "tracevetd-job", 0, 0, 0);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (dup2(client, CLIENT_FD) < 0)
		_exit(1);
	closefrom(CLIENT_FD + 1);
	job_serve(CLIENT_FD, terms);
	_exit(0);
}

/* The rule is that for events: there is room past the limit for users who have few. */
static int start_job(struct jobs *jobs, int client, struct job_terms terms, struct tv_error *err)
{
	socklen_t size = sizeof(struct ucred);
	unsigned int of_user = 0;
	struct ucred peer;
	pid_t pid;

	if (getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &size))
		return tv_fail(err, "tracevetd: %m");
	for (unsigned int i = 0; i < jobs->count; i++)
		of_user += jobs->running[i].user == peer.uid;
	if (!tv_may_follow(jobs->limit, jobs->count, of_user))
		return tv_fail(err, "tracevetd is counting %u jobs already (see its --jobs)",
			       jobs->count);
	terms.may_name_cgroup |= !peer.uid;
	pid = fork();
	if (!pid)
		become_job(client, &terms);
	if (pid < 0)
		return tv_fail(err, "tracevetd cannot start a process for the job: %m");
	jobs->running[jobs->count].pid = pid;
	jobs->running[jobs->count++].user = peer.uid;
	return 0;
}

void jobs_accept(struct jobs *jobs, struct job_terms terms)
{
	const int client = accept4(jobs->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
	struct tv_error err;

	if (client < 0)
		return;
	jobs_reap(jobs);
	if (start_job(jobs, client, terms, &err))
		job_refuse(client, &err);
	close(client);
}

void jobs_reap(struct jobs *jobs)
{
	for (unsigned int i = jobs->count; i--;) {
		if (waitpid(jobs->running[i].pid, NULL, WNOHANG))
			jobs->running[i] = jobs->running[--jobs->count];
	}
}

void jobs_close(struct jobs *jobs, const struct directory *dir)
{
	if (jobs->listener < 0)
		return;
	unlinkat(dir->fd, TV_RELAY_SOCKET, 0);
	close(jobs->listener);
}
