// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <err.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/http.h"
#include "daemon/server.h"
#include "lib/base/escape.h"
#include "lib/base/plugin.h"

#define NOBODY 65534

static int drop_privileges(struct tv_error *err)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct no_capabilities[_LINUX_CAPABILITY_U32S_3] = { 0 };
	const struct rlimit no_processes = { 0, 0 };

	if (!geteuid() && (setgroups(0, NULL) || setresgid(NOBODY, NOBODY, NOBODY) ||
			   setresuid(NOBODY, NOBODY, NOBODY)))
		return tv_fail(err, "the HTTP server cannot become user %d: %m", NOBODY);
	if (syscall(SYS_capset, &header, no_capabilities) ||
	    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) ||
	    setrlimit(RLIMIT_NPROC, &no_processes) || setsid() < 0 || chdir("/"))
		return tv_fail(err, "the HTTP server cannot drop its privileges: %m");
	return 0;
}

/* The plugin is loaded first, since "nobody" may not be let into its directory. */
static __attribute__((noreturn)) void become_server(int listener, int channel,
						    const struct board *board, unsigned int max_age)
{
	const struct http_server *http;
	struct tv_error err;

	prctl(PR_SET_NAME, "tracevetd-http", 0, 0, 0);
	http = tv_plugin_load(HTTP_PLUGIN, HTTP_SYMBOL, &err);
	if (!http || drop_privileges(&err) ||
	    http->serve(listener, channel, board, max_age, &err)) {
		warnx("%s", tv_escaped(err.text));
		_exit(2);
	}
	_exit(0);
}

/* Sets errno on failure. */
static int fork_server(struct server *server, int listener, unsigned int max_age)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return -1;
	shutdown(ends[0], SHUT_RD);
	server->channel = ends[0];
	server->pid = fork();
	if (!server->pid) {
		close(ends[0]);
		become_server(listener, ends[1], server->board, max_age);
	}
	close(ends[1]);
	if (server->pid > 0)
		return 0;
	close(ends[0]);
	return -1;
}

int server_start(struct server *server, int listener, unsigned int max_age, struct tv_error *err)
{
	*server = (struct server){ .board = board_open() };
	if (server->board && !fork_server(server, listener, max_age))
		return 0;
	tv_error_set(err, "cannot start the HTTP server: %m");
	if (server->board)
		board_close(server->board);
	server->pid = 0;
	return -1;
}

/* If this fails the server keeps the text that it has, and refuses it once it is old. */
void server_publish(struct server *server, const struct document *metrics)
{
	if (!server->pid)
		return;
	board_post(server->board, &server->serial, metrics->text, metrics->size);
	if (!server->is_serving)
		server->is_serving = send(server->channel, "", 1, MSG_DONTWAIT) == 1;
}

bool server_has_ended(struct server *server)
{
	if (!server->pid || waitpid(server->pid, NULL, WNOHANG) <= 0)
		return false;
	close(server->channel);
	board_close(server->board);
	server->pid = 0;
	return true;
}

/* Closing the channel ends a sound server, even where the daemon may not signal it. */
void server_stop(struct server *server)
{
	if (!server->pid)
		return;
	close(server->channel);
	kill(server->pid, SIGKILL);
	waitpid(server->pid, NULL, 0);
	board_close(server->board);
	server->pid = 0;
}
