// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "cli/run/job.h"
#include "cli/run/watch.h"
#include "lib/base/message.h"
#include "lib/base/plugin.h"

static int wake_on(const struct watch *watch, int fd)
{
	struct epoll_event event = { .events = EPOLLIN, .data.fd = fd };

	return epoll_ctl(watch->events, EPOLL_CTL_ADD, fd, &event);
}

static int find_shim(char path[static PATH_MAX], struct tv_error *err)
{
	if (tv_plugin_path(path, TV_AUDIT_SHIM, err))
		return -1;
	if (access(path, R_OK))
		return tv_fail(err, "%s: %m", path);
	if (strchr(path, ':'))
		return tv_fail(err, "LD_AUDIT cannot name %s, which has a colon", path);
	return 0;
}

static int start_listening(struct watch *watch, const char *name, struct tv_error *err)
{
	struct sockaddr_un address;
	const socklen_t size = tv_audit_address(&address, name);

	watch->events = epoll_create1(EPOLL_CLOEXEC);
	watch->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (watch->events < 0 || watch->listener < 0 ||
	    bind(watch->listener, (struct sockaddr *)&address, size) ||
	    listen(watch->listener, SOMAXCONN) || wake_on(watch, watch->listener))
		return tv_fail(err, "cannot listen for the shim: %m");
	return 0;
}

/* Keeps the job's own auditors, but not an outer run's shim, which would count everything again. */
static void export_shim(const char *shim, const char *name)
{
	const char *given = getenv("LD_AUDIT");
	char *rest = strdupa(given ? given : "");
	char *list = alloca(strlen(shim) + strlen(rest) + 2), *end = stpcpy(list, shim);

	for (const char *auditor; (auditor = strsep(&rest, ":"));) {
		if (*auditor && strcmp(basename(auditor), TV_AUDIT_SHIM) != 0)
			end = stpcpy(stpcpy(end, ":"), auditor);
	}
	setenv("LD_AUDIT", list, 1);
	setenv(TV_AUDIT_SOCKET, name, 1);
}

void watch_open(struct watch *watch, unsigned int wanted)
{
	char shim[PATH_MAX], name[32];
	struct tv_error err;
	bool failed;

	if (!wanted)
		return;
	snprintf(name, sizeof(name), "tracevet-%08x%08x", arc4random(), arc4random());
	failed = find_shim(shim, &err) || start_listening(watch, name, &err);
	watch->is_active = libraries_open(&watch->libs, wanted, failed ? err.text : NULL);
	if (!watch->is_active)
		return;
	export_shim(shim, name);
	mappings_open(&watch->mappings, watch->events, &watch->no_mappings);
}

void watch_command(struct watch *watch, pid_t pid, const char *name)
{
	const int fd = watch->libs.cuda.method ? job_open_program(name) : -1;
	struct file *file;

	if (fd < 0)
		return;
	file = files_by_fd(&watch->libs.files, fd);
	if (file && libraries_probe_static(&watch->libs, pid, name, file, fd))
		watch->static_command = (struct mapping){ pid, file };
	close(fd);
}

static void forget_mapping(struct watch *watch, size_t index)
{
	memmove(&watch->unannounced[index], &watch->unannounced[index + 1],
		(--watch->nr_unannounced - index) * sizeof(*watch->unannounced));
}

static void give_up_oldest(struct watch *watch)
{
	libraries_missed(&watch->libs, watch->unannounced[0].file);
	forget_mapping(watch, 0);
}

static void note_mapping(void *arg, pid_t pid, const char *path)
{
	struct watch *watch = arg;
	const struct mapping *command = &watch->static_command;
	const struct file *file = path ? files_by_path(&watch->libs.files, path) : NULL;

	if (!path && pid == command->pid)
		coverage_gap(&watch->libs.cuda, command->file,
			     "it is static, so its children are not probed");
	if (!file || !libraries_are_in(file) || (pid == command->pid && file == command->file))
		return;
	if (watch->nr_unannounced == ARRAY_SIZE(watch->unannounced))
		give_up_oldest(watch);
	watch->unannounced[watch->nr_unannounced++] = (struct mapping){ pid, file };
}

static void note_announcement(struct watch *watch, pid_t pid, const struct file *file)
{
	if (!libraries_are_in(file))
		return;
	mappings_drain(&watch->mappings, note_mapping, watch);
	for (size_t i = watch->nr_unannounced; i--;) {
		if (watch->unannounced[i].pid == pid && watch->unannounced[i].file == file)
			forget_mapping(watch, i);
	}
}

static pid_t peer_of(int connection)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) ? 0 : peer.pid;
}

/* Anyone can reach the socket, and the job's environment can leak into other processes. */
static void admit(const struct watch *watch)
{
	const int connection = accept4(watch->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

	if (connection >= 0 && (!job_includes(peer_of(connection)) || wake_on(watch, connection)))
		close(connection);
}

static void serve(struct watch *watch, int connection)
{
	const pid_t pid = peer_of(connection);
	struct tv_audit_message message;
	int fd;

	if (tv_message_receive(connection, &message, sizeof(message), &fd) == sizeof(message)) {
		struct file *file = fd < 0 ? NULL : files_by_fd(&watch->libs.files, fd);
		const int reply_fd = libraries_answer(&watch->libs, pid, &message, file, fd);

		if (file)
			note_announcement(watch, pid, file);
		tv_message_send(connection, &message, sizeof(message), reply_fd);
	}
	if (fd >= 0)
		close(fd);
	close(connection);
}

void watch_step(struct watch *watch)
{
	struct epoll_event event;

	if (epoll_wait(watch->events, &event, 1, 0) == 1 && event.data.fd >= 0) {
		if (event.data.fd == watch->listener)
			admit(watch);
		else
			serve(watch, event.data.fd);
	}
	/* Polling a ring clears its wake-up, so the caller's poll() may have been the only sign. */
	mappings_drain(&watch->mappings, note_mapping, watch);
}

static void report_mappings(const struct watch *watch, struct tv_counters *set)
{
	struct tv_error reason;

	if (!*watch->no_mappings.text && !watch->mappings.lost)
		return;
	tv_error_set(&reason,
		     "a static program, or one that lost its environment, could go unnoticed: %s",
		     *watch->no_mappings.text ? watch->no_mappings.text : "records were lost");
	tv_counters_add_source(set, "mappings", NULL, reason.text);
}

int watch_read(struct watch *watch, struct tv_counters *set, struct tv_error *err)
{
	mappings_drain(&watch->mappings, note_mapping, watch);
	while (watch->nr_unannounced)
		give_up_oldest(watch);
	report_mappings(watch, set);
	return libraries_read(&watch->libs, set, err);
}

void watch_close(const struct watch *watch)
{
	if (watch->is_active)
		close(watch->listener);
	libraries_close(&watch->libs);
}
