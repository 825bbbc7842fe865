// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 *	module or BPF --> tracevetd --> DIR/{cpus,errors,programs,sources,tracevet.prom}
 *	                      |
 *	                      +-------> tracevetd-http, as nobody --> /metrics
 *
 * The counters are read on a timer, and at a limited rate for local readers that need them fresh.
 * They are never read for a scrape, and the process that has the privileges takes no client's data.
 */
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/listener.h"
#include "daemon/options.h"
#include "daemon/publish.h"
#include "daemon/requests.h"
#include "lib/base/clock.h"
#include "lib/base/escape.h"
#include "lib/counters/follower.h"

/* A reading like the last is published this seldom. Readers put up with two that fail to come. */
#define HEARTBEAT_MS 5000
#define HEARTBEATS_TO_STALE 3

struct daemon {
	struct tv_follower follower;
	struct publisher publisher;
	struct requests requests;
	struct tv_counters last;
	s64 heartbeat_due_ms;
	struct tv_error trouble; /* why the files are not up to date, or empty */
};

static void log_changes(const struct tv_counters *last, const struct tv_counters *set)
{
	const bool is_new = !last->nr_sources || strcmp(last->epoch, set->epoch) != 0;

	if (!*set->producer) {
		if (is_new)
			warnx("nothing is counting: %s", tv_escaped(set->sources[0].reason));
		return;
	}
	if (is_new)
		warnx("counting with %s, epoch %s", set->producer, set->epoch);
	for (size_t i = 0; i < set->nr_sources; i++) {
		const struct tv_source *source = &set->sources[i];

		if (!source->active && (is_new || last->sources[i].active))
			warnx("%s is unavailable: %s", source->name, tv_escaped(source->reason));
	}
}

/* Lasting trouble, such as a full disk, is logged once. */
static void log_trouble(struct tv_error *last, const struct tv_error *trouble)
{
	if (*trouble->text && !*last->text)
		warnx("%s; the last good files stay in place", tv_escaped(trouble->text));
	if (!*trouble->text && *last->text)
		warnx("the files are up to date again");
	*last = *trouble;
}

static void refresh(struct daemon *daemon, bool must_publish)
{
	const s64 now = tv_clock_ms();
	struct tv_error trouble = { .text = "" }, unused;
	struct tv_counters set = { 0 };

	/* That nothing counts is a reading too, and is published. */
	tv_follower_read(&daemon->follower, &set, &unused);
	if (must_publish || now >= daemon->heartbeat_due_ms ||
	    !tv_counters_are_alike(&daemon->last, &set)) {
		publish(&daemon->publisher, &set, &trouble);
		requests_offer(&daemon->requests, &daemon->publisher.dir);
		log_changes(&daemon->last, &set);
		log_trouble(&daemon->trouble, &trouble);
		daemon->heartbeat_due_ms = now + HEARTBEAT_MS;
	}
	tv_counters_free(&daemon->last);
	daemon->last = set;
}

static void serve_requests(struct daemon *daemon)
{
	if (!requests_take(&daemon->requests, &daemon->publisher.dir))
		return;
	refresh(daemon, true);
	requests_answer(&daemon->requests, !*daemon->trouble.text);
}

/* Any signal but SIGIO has a reading published, so the files that are left behind are up to date. */
static int run(struct daemon *daemon, unsigned int interval_ms, const sigset_t *signals)
{
	const struct timespec interval = { interval_ms / 1000, interval_ms % 1000 * 1000000L };
	int received = 0;

	refresh(daemon, true);
	while (received != SIGTERM && received != SIGINT) {
		received = sigtimedwait(signals, NULL, &interval);
		if (received == SIGCHLD && server_has_ended(&daemon->publisher.server)) {
			warnx("the HTTP server has ended");
			return EXIT_CANNOT_RUN;
		}
		if (received == SIGIO)
			serve_requests(daemon);
		else
			refresh(daemon, received > 0);
	}
	return EXIT_SUCCESS;
}

static int start(struct publisher *pub, const struct options *options, struct tv_error *err)
{
	const unsigned int period_ms =
		options->interval_ms > HEARTBEAT_MS ? options->interval_ms : HEARTBEAT_MS;

	pub->max_age = HEARTBEATS_TO_STALE * period_ms / 1000;
	if (options->listen) {
		const int listener = listener_open(options->listen, err);

		if (listener < 0 || server_start(&pub->server, listener, pub->max_age, err))
			return -1;
		listener_announce(listener);
		close(listener);
	}
	if (!directory_open(&pub->dir, options->dir, err))
		return 0;
	server_stop(&pub->server);
	return -1;
}

/* The server inherits the mask, so a signal to both processes ends the daemon in good order. */
static void block_signals(sigset_t *signals)
{
	sigemptyset(signals);
	sigaddset(signals, SIGTERM);
	sigaddset(signals, SIGINT);
	sigaddset(signals, SIGHUP);
	sigaddset(signals, SIGCHLD);
	sigaddset(signals, SIGIO);
	sigprocmask(SIG_BLOCK, signals, NULL);
	signal(SIGCHLD, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

int main(int argc, char **argv)
{
	static struct daemon daemon;
	struct options options;
	struct tv_error err;
	sigset_t signals;
	int status;

	options_parse(&options, argc, argv);
	umask(022);
	setlinebuf(stderr);
	block_signals(&signals);
	if (start(&daemon.publisher, &options, &err))
		errx(EXIT_CANNOT_RUN, "%s", tv_escaped(err.text));
	daemon.follower.flags = options.producers | TV_FEED_PROGRAMS | TV_FEED_MAY_FORK |
				(options.ringbufs ? TV_FEED_RINGBUFS : 0);
	daemon.follower.returns_to_module = true;
	daemon.requests = REQUESTS_INIT;

	status = run(&daemon, options.interval_ms, &signals);

	requests_close(&daemon.requests);
	publisher_close(&daemon.publisher);
	tv_follower_close(&daemon.follower);
	tv_counters_free(&daemon.last);
	return status;
}
