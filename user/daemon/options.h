/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TV_DAEMON_OPTIONS_H
#define TV_DAEMON_OPTIONS_H

/* As for tracevet: usage, or something that the daemon cannot do without. */
#define EXIT_CANNOT_RUN 2

struct options {
	const char *dir;
	const char *listen; /* or NULL */
	unsigned int interval_ms;
	unsigned int max_jobs;
	unsigned int producers; /* of enum tv_feed_flags */
	bool ringbufs;
};

/* Exits after --help, --version or a usage error. */
void options_parse(struct options *options, int argc, char **argv);

#endif
