// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <unistd.h>

#include "daemon/publish.h"
#include "lib/counters/prometheus.h"
#include "lib/counters/snapshot.h"
#include "lib/doctor/survey.h"

#define CPUS_NAME "cpus"
#define ONLINE_CPUS "/sys/devices/system/cpu/online"

/* Two for each view, the sources, the metrics, the PMUs and the CPUs. */
#define MAX_DOCS (2 * TV_NR_VIEWS + 4)

/* The files that are published together. */
struct edition {
	const struct publisher *pub;
	struct document docs[MAX_DOCS];
	size_t count;
	struct tv_error *err;
};

/* Identifying the CPUs visits each of them, so it is done only when the online ones change. */
static bool follow_hotplug(struct publisher *pub)
{
	struct tv_error unused;
	struct tv_text online;
	bool changed;

	if (tv_text_load(&online, ONLINE_CPUS, 1 << 20, &unused))
		return false;
	changed = !pub->online || strcmp(pub->online, online.data) != 0;
	if (changed) {
		free(pub->online);
		tv_cpus_free(&pub->cpus);
		pub->cpus_saved = false;
		pub->online = tv_cpus_live(&pub->cpus, &unused) ? NULL : strdup(online.data);
	}
	tv_text_free(&online);
	return changed;
}

bool publisher_follow_host(struct publisher *pub, bool may_have_changed)
{
	bool has_news;

	if (!may_have_changed && !tv_survey_is_due(&pub->pmus))
		return false;
	has_news = follow_hotplug(pub);
	return tv_survey_follow(&pub->pmus) || has_news;
}

/* That file has a line for each CPU, and on a large host outweighs all the others. */
static bool must_save_cpus(const struct publisher *pub)
{
	return pub->cpus.nr_types &&
	       (!pub->cpus_saved || faccessat(pub->dir.fd, CPUS_NAME, F_OK, 0));
}

/* Returns a stream for end_doc(), or NULL. */
static FILE *begin_doc(struct edition *edition, const char *name, bool is_private)
{
	struct document *doc = &edition->docs[edition->count++];
	FILE *out = open_memstream(&doc->text, &doc->size);

	snprintf(doc->name, sizeof(doc->name), is_private ? TV_PRIVATE_FMT : "%s", name);
	doc->is_private = is_private;
	return out;
}

static int end_doc(const struct edition *edition, FILE *out)
{
	return !out || fclose(out) ? tv_fail(edition->err, "cannot format the counters: %m") : 0;
}

static int add_file(struct edition *edition, const struct tv_counters *set, enum tv_view file,
		    bool is_private)
{
	FILE *out = begin_doc(edition, tv_snapshot_name(file), is_private);

	if (out)
		tv_snapshot_write(out, set, file, edition->pub->max_age);
	return end_doc(edition, out);
}

/* Leaves in @set what everyone may see. */
static int add_view(struct edition *edition, struct tv_counters *set, enum tv_view view)
{
	if (!privacy_allows(&edition->pub->privacy, view)) {
		if (add_file(edition, set, view, true))
			return -1;
		privacy_redact(&edition->pub->privacy, view, set);
	}
	return add_file(edition, set, view, false);
}

static int add_metrics(struct edition *edition, const struct tv_counters *set)
{
	FILE *out = begin_doc(edition, "tracevet.prom", false);

	if (out) {
		tv_prometheus_write_cpus(out, &edition->pub->cpus);
		tv_prometheus_write_pmus(out, &edition->pub->pmus);
		tv_prometheus_write(out, set);
	}
	return end_doc(edition, out);
}

static int add_host(struct edition *edition)
{
	const struct publisher *pub = edition->pub;
	const bool with_cpus = must_save_cpus(pub);
	FILE *out;

	if (!with_cpus && pub->pmus.due_ms == pub->saved_due_ms)
		return 0;
	out = begin_doc(edition, TV_PMUS_FILE, false);
	if (out)
		tv_pmus_write(out, &pub->pmus);
	if (end_doc(edition, out))
		return -1;
	if (!with_cpus)
		return 0;
	out = begin_doc(edition, CPUS_NAME, false);
	if (out)
		tv_cpus_write(out, &pub->cpus);
	return end_doc(edition, out);
}

static int add_counters(struct edition *edition, struct publisher *pub,
			const struct tv_counters *programs)
{
	struct tv_counters set = { 0 };
	int ret = tv_counters_copy(&set, programs, edition->err)   ?:
			  add_view(edition, &set, TV_VIEW_PROGRAM) ?:
								     add_metrics(edition, &set);

	if (!ret) {
		server_publish(&pub->server, &edition->docs[edition->count - 1]);
		tv_counters_disown(&set, TV_VIEW_TOTALS);
		ret = add_file(edition, &set, TV_VIEW_TOTALS, false) ?:
			      add_file(edition, &set, TV_FILE_SOURCES, false);
	}
	tv_counters_free(&set);
	return ret;
}

/* Readers prefer a private file, so one that is no longer written must go. */
static void withdraw(const struct publisher *pub, enum tv_view view, bool public_too)
{
	char name[sizeof(((struct document *)NULL)->name)];

	snprintf(name, sizeof(name), TV_PRIVATE_FMT, tv_snapshot_name(view));
	unlinkat(pub->dir.fd, name, 0);
	if (public_too)
		unlinkat(pub->dir.fd, tv_snapshot_name(view), 0);
}

/* A module from before these views does not have them. Where nothing counts, they are empty. */
static int add_other_views(struct edition *edition, const struct tv_counters *programs,
			   struct tv_feed *feed)
{
	struct tv_counters set = { 0 };
	struct tv_error ignored;
	int ret = 0;

	for (enum tv_view view = TV_VIEW_PROGRAM + 1; !ret && view < TV_NR_VIEWS; view++) {
		if (feed->producer ? tv_feed_read_also(feed, view, &set, &ignored) :
				     tv_counters_copy(&set, programs, &ignored))
			withdraw(edition->pub, view, true);
		else
			ret = add_view(edition, &set, view);
	}
	for (enum tv_view view = TV_VIEW_PROGRAM; view < TV_NR_VIEWS; view++) {
		if (privacy_allows(&edition->pub->privacy, view))
			withdraw(edition->pub, view, false);
	}
	tv_counters_free(&set);
	return ret;
}

int publish(struct publisher *pub, const struct tv_counters *set, struct tv_feed *feed,
	    struct tv_error *err)
{
	struct edition edition = { .pub = pub, .err = err };
	const bool failed = add_counters(&edition, pub, set) || add_host(&edition) ||
			    (feed && add_other_views(&edition, set, feed)) ||
			    directory_publish(&pub->dir, edition.docs, edition.count, err);

	if (!failed) {
		pub->cpus_saved = true;
		pub->saved_due_ms = pub->pmus.due_ms;
	}
	for (size_t i = 0; i < edition.count; i++)
		free(edition.docs[i].text);
	return failed ? -1 : 0;
}

void publisher_close(struct publisher *pub)
{
	server_stop(&pub->server);
	directory_close(&pub->dir);
	privacy_close(&pub->privacy);
	tv_cpus_free(&pub->cpus);
	free(pub->online);
}
