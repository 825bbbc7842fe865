// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <tracevet/record.h>

#include "lib/base/record.h"
#include "lib/counters/pmus.h"

#define FILE_LIMIT (64 << 10)

static const char state_names[TV_NR_PMU_STATES][8] = {
	[TV_PMU_ABSENT] = "absent",
	[TV_PMU_FAILS] = "fails",
	[TV_PMU_UNTRIED] = "untried",
	[TV_PMU_TRACES] = "traces",
};

void tv_pmus_write(FILE *out, const struct tv_pmus *pmus)
{
	char name[TV_QUOTED_SIZE(TV_PMU_SIZE)];

	fprintf(out, TV_HEADER_FMT " stamp=%llu due_ms=%llu retry_ms=%llu\n", TV_PMUS_FILE,
		TV_FORMAT_VERSION, pmus->stamp, pmus->due_ms, pmus->retry_ms);
	for (const struct tv_pmu *pmu = pmus->list; pmu < pmus->list + pmus->count; pmu++)
		fprintf(out, "pmu=%s state=%s%s%s\n", tv_quote(name, pmu->name),
			state_names[pmu->state], *pmu->cause_id ? " cause_id=" : "", pmu->cause_id);
	fprintf(out, TV_TRAILER_FMT, TV_PMUS_FILE, pmus->count);
}

/* A state that only a newer tracevet knows gives no verdict. */
static enum tv_pmu_state state_by_name(const char *name)
{
	for (enum tv_pmu_state state = 0; name && state < TV_NR_PMU_STATES; state++) {
		if (!strcasecmp(name, state_names[state]))
			return state;
	}
	return TV_PMU_UNTRIED;
}

static int parse_pmu(struct tv_pmus *pmus, const struct tv_record *rec, struct tv_error *err)
{
	struct tv_pmu *pmu;

	if (pmus->count == TV_MAX_PMUS)
		return tv_text_fail(rec->text, err, "more than %d PMUs", TV_MAX_PMUS);
	pmu = &pmus->list[pmus->count++];
	pmu->state = state_by_name(tv_record_get(rec, "state"));
	if (tv_record_get(rec, "cause_id") &&
	    tv_record_string(rec, "cause_id", pmu->cause_id, sizeof(pmu->cause_id), err))
		return -1;
	return tv_record_string(rec, "pmu", pmu->name, sizeof(pmu->name), err);
}

static int parse(struct tv_pmus *pmus, struct tv_text *text, struct tv_error *err)
{
	struct tv_record rec;
	int ret;

	if (tv_record_begin(&rec, text, TV_PMUS_FILE, "pmu", err) ||
	    tv_record_u64(&rec, "stamp", &pmus->stamp, err) ||
	    tv_record_u64(&rec, "due_ms", &pmus->due_ms, err) ||
	    tv_record_u64(&rec, "retry_ms", &pmus->retry_ms, err))
		return -1;
	while ((ret = tv_record_next(&rec, err)) > 0) {
		if (parse_pmu(pmus, &rec, err))
			return -1;
	}
	return ret;
}

int tv_pmus_load(struct tv_pmus *pmus, const char *path, struct tv_error *err)
{
	struct tv_text text;
	int ret;

	memset(pmus, 0, sizeof(*pmus));
	if (tv_text_load(&text, path, FILE_LIMIT, err))
		return -1;
	ret = parse(pmus, &text, err);
	tv_text_free(&text);
	if (ret)
		memset(pmus, 0, sizeof(*pmus));
	return ret;
}
