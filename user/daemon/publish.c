// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <unistd.h>

#include "daemon/publish.h"
#include "lib/counters/prometheus.h"
#include "lib/counters/snapshot.h"
#include "lib/doctor/survey.h"

#define CPUS_NAME "cpus"
#define ONLINE_CPUS "/sys/devices/system/cpu/online"

/* The first three are those of enum tv_snapshot_file. The last two are written only if need be. */
enum {
	DOC_METRICS = TV_FILE_SOURCES + 1,
	DOC_PMUS,
	DOC_CPUS,
	NR_DOCS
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

static unsigned int count_docs(const struct publisher *pub)
{
	if (must_save_cpus(pub))
		return NR_DOCS;
	return pub->pmus.due_ms == pub->saved_due_ms ? DOC_PMUS : DOC_CPUS;
}

static int render(struct document *doc, unsigned int which, const struct publisher *pub,
		  const struct tv_counters *set)
{
	FILE *out = open_memstream(&doc->text, &doc->size);

	if (!out)
		return -1;
	if (which == DOC_METRICS) {
		doc->name = "tracevet.prom";
		tv_prometheus_write_cpus(out, &pub->cpus);
		tv_prometheus_write_pmus(out, &pub->pmus);
		tv_prometheus_write(out, set);
	} else if (which == DOC_PMUS) {
		doc->name = TV_PMUS_FILE;
		tv_pmus_write(out, &pub->pmus);
	} else if (which == DOC_CPUS) {
		doc->name = CPUS_NAME;
		tv_cpus_write(out, &pub->cpus);
	} else {
		doc->name = tv_snapshot_name(which);
		tv_snapshot_write(out, set, which, pub->max_age);
	}
	return fclose(out);
}

static int render_all(struct document *docs, unsigned int count, const struct publisher *pub,
		      const struct tv_counters *set, struct tv_error *err)
{
	struct tv_counters totals = { 0 };
	int ret = tv_counters_copy(&totals, set, err);

	if (!ret)
		tv_counters_drop_owners(&totals);
	for (unsigned int i = 0; !ret && i < count; i++) {
		if (render(&docs[i], i, pub, i == TV_VIEW_TOTALS ? &totals : set))
			ret = tv_fail(err, "cannot format the counters: %m");
	}
	tv_counters_free(&totals);
	return ret;
}

int publish(struct publisher *pub, const struct tv_counters *set, struct tv_error *err)
{
	struct document docs[NR_DOCS] = { 0 };
	unsigned int count;
	int ret;

	count = count_docs(pub);
	ret = render_all(docs, count, pub, set, err);
	if (!ret) {
		server_publish(&pub->server, &docs[DOC_METRICS]);
		ret = directory_publish(&pub->dir, docs, count, err);
	}
	if (!ret) {
		pub->cpus_saved = true;
		pub->saved_due_ms = pub->pmus.due_ms;
	}
	for (unsigned int i = 0; i < count; i++)
		free(docs[i].text);
	return ret;
}

void publisher_close(struct publisher *pub)
{
	server_stop(&pub->server);
	directory_close(&pub->dir);
	tv_cpus_free(&pub->cpus);
	free(pub->online);
}
