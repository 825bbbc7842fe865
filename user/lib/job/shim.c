// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/base/plugin.h"
#include "lib/job/command.h"
#include "lib/job/shim.h"

static int wake_on(const struct tv_shim *shim, int fd)
{
	struct epoll_event event = { .events = EPOLLIN, .data.fd = fd };

	return epoll_ctl(shim->events, EPOLL_CTL_ADD, fd, &event);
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

static int start_listening(struct tv_shim *shim, const char *name, struct tv_error *err)
{
	struct sockaddr_un address;
	const socklen_t size = tv_audit_address(&address, name);

	shim->events = epoll_create1(EPOLL_CLOEXEC);
	shim->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (shim->events < 0 || shim->listener < 0 ||
	    bind(shim->listener, (struct sockaddr *)&address, size) ||
	    listen(shim->listener, SOMAXCONN) || wake_on(shim, shim->listener))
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

void tv_shim_open(struct tv_shim *shim, unsigned int wanted)
{
	char path[PATH_MAX], name[32];
	struct tv_error err;
	bool failed;

	if (!wanted)
		return;
	snprintf(name, sizeof(name), "tracevet-%08x%08x", arc4random(), arc4random());
	failed = find_shim(path, &err) || start_listening(shim, name, &err);
	shim->is_active = tv_libraries_open(&shim->libs, wanted, failed ? err.text : NULL);
	if (!shim->is_active)
		return;
	export_shim(path, name);
	tv_sightings_open(&shim->sightings, &shim->libs, shim->events);
}

void tv_shim_command(struct tv_shim *shim, pid_t pid, const char *name)
{
	struct tv_binary *file;
	int fd;

	if (!shim->is_active)
		return;
	tv_leftovers_open(&shim->leftovers, pid);
	fd = tv_command_open_program(name);
	if (fd < 0)
		return;
	file = tv_binary_by_fd(&shim->libs.files, fd);
	if (file && tv_libraries_probe_static(&shim->libs, pid, name, file, fd))
		tv_sightings_expect_static(&shim->sightings, pid, file);
	close(fd);
}

static pid_t peer_of(int connection)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) ? 0 : peer.pid;
}

/* Anyone can reach the socket, and the job's environment can leak into other processes. */
static void admit(const struct tv_shim *shim)
{
	const int connection = accept4(shim->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

	if (connection >= 0 &&
	    (!tv_command_includes(peer_of(connection)) || wake_on(shim, connection)))
		close(connection);
}

/* A request whose file was lost on the way gets no reply, and the shim then says so. */
static void answer(struct tv_shim *shim, int connection, struct tv_audit_message *message, int fd)
{
	const pid_t pid = peer_of(connection);
	struct tv_binary *file = fd < 0 ? NULL : tv_binary_by_fd(&shim->libs.files, fd);
	int reply_fd;

	if (file)
		tv_sightings_announced(&shim->sightings, pid, file);
	else if (message->type == TV_AUDIT_UNSENT)
		tv_sightings_unsent(&shim->sightings, pid, message->address);
	else if (message->type == TV_AUDIT_LOADED || message->type == TV_AUDIT_LOADED_LIBIPT)
		return;
	reply_fd = tv_libraries_answer(&shim->libs, pid, message, file, fd);
	tv_message_send(connection, message, sizeof(*message), reply_fd);
}

static void serve(struct tv_shim *shim, int connection)
{
	struct tv_audit_message message;
	int fd;

	if (tv_message_receive(connection, &message, sizeof(message), &fd) == sizeof(message))
		answer(shim, connection, &message, fd);
	if (fd >= 0)
		close(fd);
	close(connection);
}

/* Returns whether a shim was waiting. */
static bool step(void *arg, int timeout_ms)
{
	struct tv_shim *shim = arg;
	struct epoll_event events[16];
	const int nr_events = epoll_wait(shim->events, events, ARRAY_SIZE(events), timeout_ms);
	bool has_served = false;

	for (int i = 0; i < nr_events; i++) {
		const int fd = events[i].data.fd;

		if (fd == shim->listener)
			admit(shim);
		else if (fd >= 0)
			serve(shim, fd);
		has_served |= fd >= 0;
	}
	/* Polling a ring clears its wake-up, so the caller's poll() may have been the only sign. */
	tv_sightings_update(&shim->sightings);
	return has_served;
}

void tv_shim_step(struct tv_shim *shim)
{
	step(shim, 0);
}

static void note_leftover(void *libs, pid_t pid)
{
	tv_libraries_left_running(libs, pid);
}

static void report_leftovers(const struct tv_shim *shim, const struct tv_census *census,
			     struct tv_counters *set)
{
	char others[48] = "";

	if (census->nr_alive > 1)
		snprintf(others, sizeof(others), " and %zu more", census->nr_alive - 1);
	if (census->nr_alive)
		tv_libraries_report_doubt(
			&shim->libs, set, "background",
			"the command left %s%s running, and nothing is watched after it ends",
			census->name, others);
	else if (census->is_blind)
		tv_libraries_report_doubt(
			&shim->libs, set, "background",
			"/proc does not list the processes that the command may have left running");
}

/* The counts come last, so that they are whole for each process that was not seen running. */
int tv_shim_read(struct tv_shim *shim, struct tv_counters *set, struct tv_error *err)
{
	struct tv_census census;

	if (!shim->is_active)
		return tv_libraries_read(&shim->libs, set, err);
	tv_leftovers_settle(&shim->leftovers, step, shim);
	census = tv_leftovers_count(&shim->leftovers, note_leftover, &shim->libs);
	tv_sightings_close(&shim->sightings);
	if (tv_libraries_read(&shim->libs, set, err))
		return -1;
	tv_sightings_report(&shim->sightings, set);
	report_leftovers(shim, &census, set);
	if (set->nr_sources == TV_MAX_SOURCES)
		return tv_fail(err, "more went unwatched than can be listed");
	return 0;
}

void tv_shim_close(const struct tv_shim *shim)
{
	if (shim->is_active)
		close(shim->listener);
	tv_libraries_close(&shim->libs);
}
