// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/job/command.h"
#include "lib/job/proc.h"

#define STATUS_NOT_EXECUTABLE 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNALLED 128

static void __attribute__((noreturn))
execute(char **argv, const int gate[2], tv_exec_failure_call *on_failure)
{
	int status;

	close(gate[1]);
	TEMP_FAILURE_RETRY(read(gate[0], &status, 1));
	execvp(argv[0], argv);
	status = errno == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE;
	on_failure(argv[0]);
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

int tv_command_create(struct tv_command *command, char **argv, tv_exec_failure_call *on_failure,
		      struct tv_error *err)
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
	*command = (struct tv_command){ .events = signalfd(-1, &blocked, SFD_CLOEXEC) };
	if (command->events < 0 || pipe2(gate, O_CLOEXEC) || prctl(PR_SET_CHILD_SUBREAPER, 1))
		return tv_fail(err, "cannot start %s: %m", argv[0]);

	/* The job's status must survive a reader that has gone, and a parent that ignores SIGCHLD. */
	sigaddset(&blocked, SIGPIPE);
	sigprocmask(SIG_BLOCK, &blocked, &command->given_mask);
	given_handler = signal(SIGCHLD, SIG_DFL);

	command->pid = fork();
	if (command->pid < 0)
		return tv_fail(err, "cannot start %s: %m", argv[0]);
	if (!command->pid) {
		signal(SIGCHLD, given_handler);
		sigprocmask(SIG_SETMASK, &command->given_mask, NULL);
		execute(argv, gate, on_failure);
	}
	close(gate[0]);
	command->gate = gate[1];
	raise_file_limit();
	return 0;
}

void tv_command_release(const struct tv_command *command)
{
	close(command->gate);
}

int tv_command_open_program(const char *name)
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

static void reap(struct tv_command *command)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (pid != command->pid)
			continue;
		command->has_ended = true;
		command->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
		command->status =
			command->signal ? STATUS_SIGNALLED + command->signal : WEXITSTATUS(status);
	}
}

/* A terminal signals the whole process group, but a hang-up goes to the session's leader alone. */
static bool job_has_it_too(const struct signalfd_siginfo *info)
{
	return info->ssi_code == SI_KERNEL && (info->ssi_signo != SIGHUP || getsid(0) != getpid());
}

void tv_command_step(struct tv_command *command)
{
	struct signalfd_siginfo info;

	if (read(command->events, &info, sizeof(info)) != sizeof(info))
		return;
	if (info.ssi_signo == SIGCHLD)
		reap(command);
	else if (!job_has_it_too(&info))
		kill(command->pid, info.ssi_signo);
}

static void unblock(int number)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, number);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
}

/* A shell goes on after a command that exits with 130: it takes that for a Ctrl-C that was handled. */
void tv_command_share_fate(const struct tv_command *command)
{
	fflush(NULL);
	if (command->signal) {
		/* Unlike RLIMIT_CORE, this also stops a dump that is piped to a program. */
		prctl(PR_SET_DUMPABLE, 0);
		signal(command->signal, SIG_DFL);
		kill(getpid(), command->signal);
		unblock(command->signal);
	} else if (command->has_ended && !sigismember(&command->given_mask, SIGINT)) {
		unblock(SIGINT);
	}
}

static bool descends_from(pid_t pid, pid_t ancestor)
{
	struct tv_proc_status status;

	for (; pid > 0 && tv_proc_read_status(pid, &status); pid = status.parent) {
		if (status.parent == ancestor)
			return true;
	}
	return false;
}

/* A parent that dies during the walk breaks it, but has by then left its children to another. */
bool tv_command_includes(pid_t pid)
{
	for (int tries = 0; tries < 4; tries++) {
		if (descends_from(pid, getpid()))
			return true;
	}
	return false;
}
