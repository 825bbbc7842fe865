// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "plugins/bpf/orphan.h"

/* Whoever reads the caller's output, or wants to unmount its directory, must not have to wait. */
static __attribute__((noreturn)) void hold(const int *fds, size_t count, int signal_fd,
					   bool (*must_stay)(void))
{
	int highest = signal_fd;
	char byte;

	for (size_t i = 0; i < count; i++)
		highest = fds[i] > highest ? fds[i] : highest;
	closefrom(highest + 1);
	for (int fd = 0; fd < highest; fd++) {
		bool wanted = fd == signal_fd;

		for (size_t i = 0; i < count; i++)
			wanted |= fd == fds[i];
		if (!wanted)
			close(fd);
	}
	if (chdir("/") || read(signal_fd, &byte, 1))
		_exit(1);
	while (must_stay())
		sleep(1);
	_exit(0);
}

int leave_to_orphan(const int *fds, size_t count, bool (*must_stay)(void))
{
	int ends[2];
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return -1;
	child = fork();
	if (!child) {
		if (!fork())
			hold(fds, count, ends[0], must_stay);
		_exit(0);
	}
	close(ends[0]);
	if (child > 0)
		waitpid(child, NULL, 0);
	return ends[1];
}
