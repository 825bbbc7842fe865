// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/run/job.h"
#include "cli/run/proc.h"

#define STATUS_NOT_EXECUTABLE 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNALLED 128

static void __attribute__((noreturn)) execute(char **argv, const int gate[2])
{
	int status;

	close(gate[1]);
	TEMP_FAILURE_RETRY(read(gate[0], &status, 1));
	execvp(argv[0], argv);
	status = errno == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE;
	cli_warn("cannot run %s: %m", argv[0]);
	fflush(stderr);
	_exit(status);
}

/* Each probed process costs two descriptors. The job keeps the limit that it was given. */
static void raise_file_limit(void)
{
	struct rlimit files;

	if (!getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

int job_create(struct job *job, char **argv, struct tv_error *err)
{
	static const int handled[] = {
		SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2
	};
	sigset_t blocked;
	sighandler_t given_handler;
	int gate[2];

	sigemptyset(&blocked);
	for (size_t i = 0; i < ARRAY_SIZE(handled); i++)
		sigaddset(&blocked, handled[i]);
	*job = (struct job){ .events = signalfd(-1, &blocked, SFD_CLOEXEC) };
	if (job->events < 0 || pipe2(gate, O_CLOEXEC) || prctl(PR_SET_CHILD_SUBREAPER, 1))
		return tv_fail(err, "cannot start %s: %m", argv[0]);

	/* The job's status must survive a reader that has gone, and a parent that ignores SIGCHLD. */
	sigaddset(&blocked, SIGPIPE);
	sigprocmask(SIG_BLOCK, &blocked, &job->given_mask);
	given_handler = signal(SIGCHLD, SIG_DFL);

	job->pid = fork();
	if (job->pid < 0)
		return tv_fail(err, "cannot start %s: %m", argv[0]);
	if (!job->pid) {
		signal(SIGCHLD, given_handler);
		sigprocmask(SIG_SETMASK, &job->given_mask, NULL);
		execute(argv, gate);
	}
	close(gate[0]);
	job->gate = gate[1];
	raise_file_limit();
	return 0;
}

void job_release(const struct job *job)
{
	close(job->gate);
}

int job_open_program(const char *name)
{
	const char *search = getenv("PATH");
	char *rest = strdupa(search && !strchr(name, '/') ? search : ""), path[PATH_MAX];

	for (const char *dir; (dir = strsep(&rest, ":"));) {
		snprintf(path, sizeof(path), "%s%s%s", dir, *dir ? "/" : "", name);
		if (!access(path, X_OK))
			return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	}
	return -1;
}

static void reap(struct job *job)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (pid != job->pid)
			continue;
		job->has_ended = true;
		job->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
		job->status = job->signal ? STATUS_SIGNALLED + job->signal : WEXITSTATUS(status);
	}
}

/* A terminal signals the whole process group, but a hang-up goes to the session's leader alone. */
static bool job_has_it_too(const struct signalfd_siginfo *info)
{
	return info->ssi_code == SI_KERNEL && (info->ssi_signo != SIGHUP || getsid(0) != getpid());
}

void job_step(struct job *job)
{
	struct signalfd_siginfo info;

	if (read(job->events, &info, sizeof(info)) != sizeof(info))
		return;
	if (info.ssi_signo == SIGCHLD)
		reap(job);
	else if (!job_has_it_too(&info))
		kill(job->pid, info.ssi_signo);
}

static void unblock(int number)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, number);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
}

/* A shell goes on after a command that exits with 130: it takes that for a Ctrl-C that was handled. */
void job_share_fate(const struct job *job)
{
	fflush(NULL);
	if (job->signal) {
		/* Unlike RLIMIT_CORE, this also stops a dump that is piped to a program. */
		prctl(PR_SET_DUMPABLE, 0);
		signal(job->signal, SIG_DFL);
		kill(getpid(), job->signal);
		unblock(job->signal);
	} else if (job->has_ended && !sigismember(&job->given_mask, SIGINT)) {
		unblock(SIGINT);
	}
}

static bool descends_from(pid_t pid, pid_t ancestor)
{
	struct proc_status status;

	for (; pid > 0 && proc_read_status(pid, &status); pid = status.parent) {
		if (status.parent == ancestor)
			return true;
	}
	return false;
}

/* A parent that dies during the walk breaks it, but has by then left its children to another. */
bool job_includes(pid_t pid)
{
	for (int tries = 0; tries < 4; tries++) {
		if (descends_from(pid, getpid()))
			return true;
	}
	return false;
}
