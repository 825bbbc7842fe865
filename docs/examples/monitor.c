// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A monitoring daemon. Every few seconds it logs what tracing on this host has lost.
 *
 *	cc -o monitor monitor.c $(pkg-config --cflags --libs tracevet)
 *	sudo ./monitor SECONDS
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <libtracevet.h>

/* Any user can choose a program's name, so it must not reach a log as it is. */
static void put_text(const char *text)
{
	for (; *text; text++)
		putchar(*text >= ' ' && *text <= '~' ? *text : '?');
}

static void log_row(const struct tracevet_counter *row)
{
	printf("%s %s +%llu", row->domain, row->name, (unsigned long long)row->count);
	for (const struct tracevet_label *label = row->labels; label->name; label++) {
		printf(" %s=", label->name);
		put_text(label->value);
	}
	printf(": %s\n", row->advice ? row->advice : "");
}

static void log_change(const struct tracevet_counters *now, const struct tracevet_counters *last)
{
	struct tracevet_error why;
	struct tracevet_counters *change = tracevet_counters_since(now, last, &why);
	const struct tracevet_counter *row;

	/* No rows is good news only if everything was being watched. */
	if (!change || tracevet_counters_judge(change, NULL, &why) != TRACEVET_OK)
		printf("not fine: %s\n", why.message);
	else
		puts("fine");
	for (size_t i = 0; change && (row = tracevet_counters_row(change, i)); i++) {
		if (row->is_finding)
			log_row(row);
	}
	tracevet_counters_free(change);
}

int main(int argc, char **argv)
{
	const int seconds = argc > 1 ? atoi(argv[1]) : 0;
	struct tracevet_feed_options options = { sizeof(options), 0, true };
	struct tracevet_counters *now, *last = NULL;
	struct tracevet_error error;
	struct tracevet_feed *feed = tracevet_feed_new(&options, &error);

	if (!feed || seconds <= 0) {
		fprintf(stderr, "%s\n", feed ? "Usage: monitor SECONDS" : error.message);
		return 2;
	}
	for (;; sleep(seconds)) {
		now = tracevet_feed_read(feed, &error);
		if (!now) {
			printf("not counting: %s\n", error.message);
		} else {
			if (last)
				log_change(now, last);
			else
				printf("counting with %s\n",
				       tracevet_counters_reading(now)->producer);
			tracevet_counters_free(last);
			last = now;
		}
		fflush(stdout);
	}
}
