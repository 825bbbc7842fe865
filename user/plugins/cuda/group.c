// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A definition probes nothing by itself, but it outlives its maker. So a janitor process waits for
 * this one to die and removes the group; and should both be killed, the next run does.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "plugins/cuda/group.h"
#include "plugins/tracefs.h"

static int tracefs = -1, commands = -1, janitor = -1;

/* A group's name is this, which names the pid namespace, and its owner's pid. */
static char prefix[32];
static pid_t owner;

static FILE *open_file(const char *path)
{
	const int fd = openat(tracefs, path, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? NULL : fdopen(fd, "r");
}

static void remove_group(pid_t pid)
{
	dprintf(commands, "-:%s%d/\n", prefix, pid);
}

/* A pid exists until its process has closed everything. */
static void remove_orphans(void)
{
	FILE *list = open_file("uprobe_events");
	char *line = NULL;
	size_t size = 0;
	pid_t last = 0;

	while (list && getline(&line, &size, list) > 0) {
		const char *name = line + strlen("r:");
		const pid_t pid =
			strncmp(name, prefix, strlen(prefix)) ? 0 : atoi(name + strlen(prefix));

		if (pid > 0 && pid != last && (pid == owner || (kill(pid, 0) && errno == ESRCH))) {
			remove_group(pid);
			last = pid;
			fseek(list, 0, SEEK_SET);
		}
	}
	free(line);
	if (list)
		fclose(list);
}

/* It has another name and session, and no stream of the job's, so that it goes unnoticed. */
static void __attribute__((noreturn)) be_janitor(int owner_fd)
{
	struct pollfd death = { .fd = owner_fd, .events = POLLIN };
	const unsigned int low = MIN(owner_fd, commands), high = MAX(owner_fd, commands);
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, "uprobe-janitor");
	for (unsigned int fd = 0; fd < high; fd++) {
		if (fd != low)
			close(fd);
	}
	closefrom(high + 1);
	if (TEMP_FAILURE_RETRY(poll(&death, 1, -1)) == 1)
		remove_group(owner);
	_exit(0);
}

static int start_janitor(void)
{
	const int self = pidfd_open(owner, 0);
	const pid_t pid = self < 0 ? -1 : fork();

	if (!pid)
		be_janitor(self);
	if (self >= 0)
		close(self);
	return pid < 0 ? -1 : pidfd_open(pid, 0);
}

int group_open(struct tv_error *err)
{
	struct stat pids;

	if (stat("/proc/self/ns/pid", &pids))
		return tv_fail(err, "/proc/self/ns/pid: %m");
	snprintf(prefix, sizeof(prefix), "tracevet_%lu_", pids.st_ino);
	owner = getpid();

	tracefs = mount_tracefs();
	if (tracefs >= 0)
		commands = openat(tracefs, "uprobe_events", O_WRONLY | O_APPEND | O_CLOEXEC);
	if (commands >= 0)
		janitor = start_janitor();
	if (janitor < 0)
		return tv_fail(err, "cannot define probes in tracefs: %m");
	remove_orphans();
	return 0;
}

void group_close(void)
{
	siginfo_t ignored;

	remove_group(owner);
	pidfd_send_signal(janitor, SIGKILL, NULL, 0);
	waitid(P_PIDFD, janitor, &ignored, WEXITED);
}

static int write_probes(unsigned int serial, const struct runtime *runtime)
{
	char *text;
	size_t size;
	FILE *lines = open_memstream(&text, &size);
	int failed;

	if (!lines)
		return -1;
	for (size_t i = 0; i < runtime->contents->nr_calls; i++)
		fprintf(lines, "r:%s%d/cuda%u %s:0x%x\n", prefix, owner, serial, runtime->path,
			runtime->contents->calls[i].offset);
	failed = fclose(lines) || write(commands, text, size) != (ssize_t)size;
	free(text);
	return -failed;
}

int group_define(unsigned int serial, const struct runtime *runtime)
{
	char path[96], id[16] = "";
	FILE *file;

	if (write_probes(serial, runtime))
		return -1;
	snprintf(path, sizeof(path), "events/%s%d/cuda%u/id", prefix, owner, serial);
	file = open_file(path);
	if (!file)
		return -1;
	fgets(id, sizeof(id), file);
	fclose(file);
	return atoi(id);
}

void group_remove(unsigned int serial)
{
	dprintf(commands, "-:%s%d/cuda%u\n", prefix, owner, serial);
}
