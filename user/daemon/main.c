// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 *	module or BPF --> tracevetd --> the files in DIR
 *	                      |-------> tracevetd-http, as nobody --> /metrics
 *	                      +-------> tracevetd-job, for each of users' jobs
 *
 * The counters are read on a timer, and at a limited rate for local readers that need them fresh.
 * They are never read for a scrape, and this process takes no client's data.
 */
#include <err.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/devices.h"
#include "daemon/jobs.h"
#include "daemon/listener.h"
#include "daemon/options.h"
#include "daemon/publish.h"
#include "daemon/requests.h"
#include "daemon/schedule.h"
#include "lib/base/clock.h"
#include "lib/base/escape.h"
#include "lib/counters/follower.h"
#include "lib/doctor/survey.h"

#define RUNNING (-1)

/* The views that the metrics do not use would double the daemon's cost, and their readers ask anyway. */
#define MAX_VIEWS_LAG 20

/* What the main loop waits for, besides the time. */
enum {
	WAIT_SIGNALS,
	WAIT_REQUESTS,
	WAIT_MODULE,
	WAIT_JOBS,
	WAIT_FEED,
	NR_WAITS
};

struct daemon {
	struct tv_follower follower;
	struct publisher publisher;
	struct requests requests;
	struct schedule schedule;
	struct devices devices;
	struct jobs jobs;
	int signal_fd;
	struct tv_counters last;
	unsigned int views_lag; /* readings since those views fell behind the counts */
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

static u64 aux_bytes(const struct tv_counters *set)
{
	return tv_counters_total(set, TV_DOMAIN_PERF, TV_PERF_AUX_BYTES, NULL);
}

/* The PMUs go first, so that a reading holds all that their trial added to the counters. */
static void refresh(struct daemon *daemon, bool must_publish)
{
	const bool look_at_host = devices_may_have_changed(&daemon->devices) || must_publish;
	const s64 now = tv_clock_ms();
	struct tv_error trouble = { .text = "" }, unused;
	struct tv_counters set = { 0 };
	bool has_news, with_views;

	must_publish |= publisher_follow_host(&daemon->publisher, look_at_host);
	/* That nothing counts is a reading too, and is published. */
	tv_follower_read(&daemon->follower, &set, &unused);
	if (aux_bytes(&set) > aux_bytes(&daemon->last))
		tv_survey_postpone(&daemon->publisher.pmus);
	has_news = !tv_counters_are_alike(&daemon->last, &set);
	daemon->views_lag += has_news || daemon->views_lag;
	with_views = privacy_follow(&daemon->publisher.privacy) || must_publish ||
		     *daemon->trouble.text || daemon->views_lag > MAX_VIEWS_LAG ||
		     strcmp(daemon->last.epoch, set.epoch) != 0;
	must_publish = with_views || has_news || now >= daemon->schedule.heartbeat_due_ms;
	if (must_publish) {
		if (!publish(&daemon->publisher, &set, with_views ? &daemon->follower.feed : NULL,
			     &trouble) &&
		    with_views)
			daemon->views_lag = 0;
		requests_offer(&daemon->requests, &daemon->publisher.dir);
		jobs_offer(&daemon->jobs, &daemon->publisher.dir);
		log_changes(&daemon->last, &set);
		log_trouble(&daemon->trouble, &trouble);
	}
	schedule_next(&daemon->schedule, now, must_publish);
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

static void serve_job(struct daemon *daemon)
{
	struct job_terms terms = { .producers = daemon->follower.flags & TV_FEED_ANY };

	if (privacy_follow(&daemon->publisher.privacy))
		refresh(daemon, true);
	terms.may_name_cgroup = !daemon->publisher.privacy.hides_processes;
	jobs_accept(&daemon->jobs, terms);
}

/* Returns the exit status, or RUNNING. The files that an exit leaves behind are up to date. */
static int serve_signal(struct daemon *daemon)
{
	struct signalfd_siginfo info;

	if (read(daemon->signal_fd, &info, sizeof(info)) != sizeof(info))
		return RUNNING;
	if (info.ssi_signo == SIGCHLD) {
		jobs_reap(&daemon->jobs);
		if (!server_has_ended(&daemon->publisher.server))
			return RUNNING;
		warnx("the HTTP server has ended");
		return EXIT_CANNOT_RUN;
	}
	if (info.ssi_signo == SIGHUP)
		tv_follower_retry(&daemon->follower);
	refresh(daemon, true);
	return info.ssi_signo == SIGHUP ? RUNNING : EXIT_SUCCESS;
}

/* Each descriptor is asked for anew, as it can change. poll() passes over one that is -1. */
static void wait_for_work(const struct daemon *daemon, struct pollfd fds[static NR_WAITS])
{
	s64 wake_ms = daemon->schedule.reading_due_ms, wait_ms;

	for (int i = 0; i < NR_WAITS; i++)
		fds[i] = (struct pollfd){ .events = POLLIN };
	fds[WAIT_SIGNALS].fd = daemon->signal_fd;
	fds[WAIT_REQUESTS].fd = requests_fd(&daemon->requests, &wake_ms);
	fds[WAIT_MODULE].fd = daemon->schedule.module_fd;
	fds[WAIT_JOBS].fd = daemon->jobs.listener;
	fds[WAIT_FEED].fd = tv_feed_fd(&daemon->follower.feed);
	wait_ms = wake_ms - tv_clock_ms();
	poll(fds, NR_WAITS, MAX(wait_ms, 0));
}

static int run(struct daemon *daemon)
{
	struct pollfd fds[NR_WAITS];
	int status = RUNNING;

	refresh(daemon, true);
	while (status == RUNNING) {
		wait_for_work(daemon, fds);
		if (fds[WAIT_FEED].revents)
			tv_feed_step(&daemon->follower.feed, NULL, NULL);
		if (fds[WAIT_JOBS].revents)
			serve_job(daemon);
		if (fds[WAIT_MODULE].revents)
			schedule_follow_module(&daemon->schedule);
		if (fds[WAIT_REQUESTS].revents)
			serve_requests(daemon);
		if (tv_clock_ms() >= daemon->schedule.reading_due_ms)
			refresh(daemon, false);
		if (fds[WAIT_SIGNALS].revents)
			status = serve_signal(daemon);
	}
	return status;
}

static int start(struct publisher *pub, const struct options *options, struct tv_error *err)
{
	pub->max_age = schedule_max_age(options->interval_ms);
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
	daemon.jobs.listener = -1;
	daemon.jobs.limit = options.max_jobs;
	daemon.signal_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	if (daemon.signal_fd < 0)
		errx(EXIT_CANNOT_RUN, "signalfd: %m");
	schedule_open(&daemon.schedule, options.interval_ms);
	devices_open(&daemon.devices);

	status = run(&daemon);

	jobs_close(&daemon.jobs, &daemon.publisher.dir);
	devices_close(&daemon.devices);
	schedule_close(&daemon.schedule);
	close(daemon.signal_fd);
	requests_close(&daemon.requests);
	publisher_close(&daemon.publisher);
	tv_follower_close(&daemon.follower);
	tv_counters_free(&daemon.last);
	return status;
}
