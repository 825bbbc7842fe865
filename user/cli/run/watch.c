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
	sightings_open(&watch->sightings, &watch->libs, watch->events);
}

void watch_command(struct watch *watch, pid_t pid, const char *name)
{
	struct file *file;
	int fd;

	if (!watch->is_active)
		return;
	leftovers_open(&watch->leftovers, pid);
	fd = job_open_program(name);
	if (fd < 0)
		return;
	file = files_by_fd(&watch->libs.files, fd);
	if (file && libraries_probe_static(&watch->libs, pid, name, file, fd))
		sightings_expect_static(&watch->sightings, pid, file);
	close(fd);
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

/* A request whose file was lost on the way gets no reply, and the shim then says so. */
static void answer(struct watch *watch, int connection, struct tv_audit_message *message, int fd)
{
	const pid_t pid = peer_of(connection);
	struct file *file = fd < 0 ? NULL : files_by_fd(&watch->libs.files, fd);
	int reply_fd;

	if (file)
		sightings_announced(&watch->sightings, pid, file);
	else if (message->type == TV_AUDIT_UNSENT)
		sightings_unsent(&watch->sightings, pid, message->address);
	else if (message->type == TV_AUDIT_LOADED || message->type == TV_AUDIT_LOADED_LIBIPT)
		return;
	reply_fd = libraries_answer(&watch->libs, pid, message, file, fd);
	tv_message_send(connection, message, sizeof(*message), reply_fd);
}

static void serve(struct watch *watch, int connection)
{
	struct tv_audit_message message;
	int fd;

	if (tv_message_receive(connection, &message, sizeof(message), &fd) == sizeof(message))
		answer(watch, connection, &message, fd);
	if (fd >= 0)
		close(fd);
	close(connection);
}

/* Returns whether a shim was waiting. */
static bool step(void *arg, int timeout_ms)
{
	struct watch *watch = arg;
	struct epoll_event events[16];
	const int nr_events = epoll_wait(watch->events, events, ARRAY_SIZE(events), timeout_ms);
	bool has_served = false;

	for (int i = 0; i < nr_events; i++) {
		const int fd = events[i].data.fd;

		if (fd == watch->listener)
			admit(watch);
		else if (fd >= 0)
			serve(watch, fd);
		has_served |= fd >= 0;
	}
	/* Polling a ring clears its wake-up, so the caller's poll() may have been the only sign. */
	sightings_update(&watch->sightings);
	return has_served;
}

void watch_step(struct watch *watch)
{
	step(watch, 0);
}

static void note_leftover(void *libs, pid_t pid)
{
	libraries_left_running(libs, pid);
}

static void report_leftovers(const struct watch *watch, const struct census *census,
			     struct tv_counters *set)
{
	char others[48] = "";

	if (census->nr_alive > 1)
		snprintf(others, sizeof(others), " and %zu more", census->nr_alive - 1);
	if (census->nr_alive)
		libraries_report_doubt(
			&watch->libs, set, "background",
			"the command left %s%s running, and nothing is watched after it ends",
			census->name, others);
	else if (census->is_blind)
		libraries_report_doubt(
			&watch->libs, set, "background",
			"/proc does not list the processes that the command may have left running");
}

/* The counts come last, so that they are whole for each process that was not seen running. */
int watch_read(struct watch *watch, struct tv_counters *set, struct tv_error *err)
{
	struct census census;

	if (!watch->is_active)
		return libraries_read(&watch->libs, set, err);
	leftovers_settle(&watch->leftovers, step, watch);
	census = leftovers_count(&watch->leftovers, note_leftover, &watch->libs);
	sightings_close(&watch->sightings);
	if (libraries_read(&watch->libs, set, err))
		return -1;
	sightings_report(&watch->sightings, set);
	report_leftovers(watch, &census, set);
	if (set->nr_sources == TV_MAX_SOURCES)
		return tv_fail(err, "more went unwatched than can be listed");
	return 0;
}

size_t watch_nr_processes(const struct watch *watch, enum tv_domain domain)
{
	return (domain == TV_DOMAIN_IPT ? &watch->libs.ipt : &watch->libs.cuda)->nr_processes;
}

void watch_close(const struct watch *watch)
{
	if (watch->is_active)
		close(watch->listener);
	libraries_close(&watch->libs);
}
