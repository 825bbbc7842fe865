// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/counters/snapshot.h"
#include "lib/doctor/diagnosis.h"
#include "lib/doctor/survey.h"

#define ROUTINE_MS 3600000
#define FIRST_RETRY_MS 15000

/* Not in tracevetd's directory, which has one keeper. Like tv_clock_ms(), it ends with the boot. */
#define MEMO_PATH TV_DAEMON_DIR "." TV_PMUS_FILE

static bool says_nothing_of_host(const char *cause)
{
	static const char causes[][16] = { "busy", "cpuset", "locked_memory", "no_memory" };

	for (size_t i = 0; i < ARRAY_SIZE(causes); i++) {
		if (!strcmp(cause, causes[i]))
			return true;
	}
	return false;
}

static int index_of(const struct tv_pmus *pmus, const char *name)
{
	for (unsigned int i = 0; i < pmus->count; i++) {
		if (!strcmp(pmus->list[i].name, name))
			return i;
	}
	return -1;
}

static void note(struct tv_pmus *pmus, const char *name, enum tv_pmu_state state, const char *cause)
{
	const int known = index_of(pmus, name);
	struct tv_pmu *pmu;

	if (known >= 0 ? pmus->list[known].state >= state : pmus->count == TV_MAX_PMUS)
		return;
	pmu = known >= 0 ? &pmus->list[known] : &pmus->list[pmus->count++];
	pmu->state = state;
	snprintf(pmu->name, sizeof(pmu->name), "%s", name);
	snprintf(pmu->cause_id, sizeof(pmu->cause_id), "%s", cause ?: "");
}

static enum tv_pmu_state state_of_trace(const char *cause)
{
	if (!cause)
		return TV_PMU_TRACES;
	return says_nothing_of_host(cause) ? TV_PMU_UNTRIED : TV_PMU_FAILS;
}

static void note_check(struct tv_pmus *pmus, const struct tv_host *host,
		       const struct tv_check *check)
{
	if (check->trace) {
		note(pmus, check->trace->pmu, state_of_trace(check->cause), check->cause);
	} else if (check->absent_pmu && !host->system.no_sysfs) {
		note(pmus, check->absent_pmu, TV_PMU_ABSENT, check->cause);
	} else if (check->cause && !strcmp(check->name, TV_CHECK_PERMISSION)) {
		for (unsigned int i = 0; i < host->nr_traces; i++)
			note(pmus, host->traces[i].pmu, TV_PMU_UNTRIED, check->cause);
	}
}

/* A PMU that traced, and is now in somebody's use, has not stopped working. */
static void keep_successes(struct tv_pmus *pmus, const struct tv_pmus *old)
{
	for (struct tv_pmu *pmu = pmus->list; pmu < pmus->list + pmus->count; pmu++) {
		const int was = index_of(old, pmu->name);

		if (pmu->state == TV_PMU_UNTRIED && was >= 0 &&
		    old->list[was].state == TV_PMU_TRACES)
			*pmu = old->list[was];
	}
}

static bool all_present_trace(const struct tv_pmus *pmus)
{
	for (const struct tv_pmu *pmu = pmus->list; pmu < pmus->list + pmus->count; pmu++) {
		if (pmu->state != TV_PMU_ABSENT && pmu->state != TV_PMU_TRACES)
			return false;
	}
	return true;
}

static void retry_later(struct tv_pmus *pmus, u64 now_ms)
{
	pmus->retry_ms = MIN(MAX(2 * pmus->retry_ms, FIRST_RETRY_MS), ROUTINE_MS);
	pmus->due_ms = now_ms + pmus->retry_ms;
}

int tv_survey_judge(struct tv_pmus *pmus, const struct tv_host *host, u64 stamp, u64 now_ms)
{
	struct tv_pmus found = { .stamp = stamp, .due_ms = now_ms + ROUTINE_MS };
	struct tv_diagnosis *d = malloc(sizeof(*d));

	if (!d)
		return -1;
	tv_diagnose(d, host, 0);
	for (unsigned int i = 0; i < d->nr_checks; i++)
		note_check(&found, host, &d->checks[i]);
	free(d);
	if (stamp == pmus->stamp)
		keep_successes(&found, pmus);
	if (!all_present_trace(&found)) {
		found.retry_ms = stamp == pmus->stamp ? pmus->retry_ms : 0;
		retry_later(&found, now_ms);
	}
	*pmus = found;
	return 0;
}

bool tv_survey_is_due(const struct tv_pmus *pmus)
{
	return (u64)tv_clock_ms() >= pmus->due_ms;
}

static bool still_holds(const struct tv_pmus *pmus, u64 stamp)
{
	return pmus->stamp == stamp && !tv_survey_is_due(pmus);
}

static void examine(struct tv_pmus *pmus, u64 stamp)
{
	struct tv_host *host = malloc(sizeof(*host));
	struct tv_error unused;

	if (!host || tv_host_examine_pmus(host, &unused) ||
	    tv_survey_judge(pmus, host, stamp, tv_clock_ms())) {
		pmus->count = 0;
		pmus->stamp = stamp;
		retry_later(pmus, tv_clock_ms());
	}
	free(host);
}

bool tv_survey_follow(struct tv_pmus *pmus)
{
	const u64 stamp = tv_host_stamp();

	if (still_holds(pmus, stamp))
		return false;
	examine(pmus, stamp);
	return true;
}

/* Each change has tracevetd write its file, so the time moves in large steps. */
void tv_survey_postpone(struct tv_pmus *pmus)
{
	const u64 now_ms = tv_clock_ms();

	if (pmus->count && !pmus->retry_ms && pmus->due_ms < now_ms + ROUTINE_MS / 2)
		pmus->due_ms = now_ms + ROUTINE_MS;
}

/* Only root can, and the price of a failure is only another trial. */
static void save_memo(const struct tv_pmus *pmus)
{
	char draft[] = MEMO_PATH ".XXXXXX";
	const int fd = mkostemp(draft, O_CLOEXEC);
	FILE *out;

	if (fd < 0)
		return;
	fchmod(fd, 0644);
	out = fdopen(fd, "w");
	if (out)
		tv_pmus_write(out, pmus);
	else
		close(fd);
	if (!out || fclose(out) || rename(draft, MEMO_PATH))
		unlink(draft);
}

static void load_from_dir(struct tv_pmus *pmus, const char *dir)
{
	char path[PATH_MAX + sizeof(TV_PMUS_FILE)];
	struct tv_error unused;

	snprintf(path, sizeof(path), "%s/" TV_PMUS_FILE, dir);
	tv_pmus_load(pmus, path, &unused);
}

void tv_survey_recall(struct tv_pmus *pmus, const char *from)
{
	struct tv_error unused;

	load_from_dir(pmus, from ?: TV_DAEMON_DIR);
	if (from || still_holds(pmus, tv_host_stamp()))
		return;
	tv_pmus_load(pmus, MEMO_PATH, &unused);
	if (tv_survey_follow(pmus) && pmus->stamp)
		save_memo(pmus);
}
