/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One reading of the counters, from whichever producer or saved file. */
#ifndef TV_COUNTERS_COUNTERS_H
#define TV_COUNTERS_COUNTERS_H

#include <tracevet/owner.h>

#include "lib/base/error.h"

/* A label that does not apply is empty. */
struct tv_counter {
	enum tv_domain domain;
	char foreign_domain[32]; /* its name, for TV_DOMAIN_FOREIGN */
	u32 code; /* TV_CODE_OTHER too for a name that only a newer producer knows */
	char name[64];
#define TV_LABEL(label, size, ...) char label[size];
#include "lib/counters/labels.def"
#undef TV_LABEL
	u64 count;
	u64 first, last; /* when it rose, in Unix seconds; 0 if unknown */
	bool is_live; /* its recorder */
	u64 ring, aux; /* the bytes in the buffers of the event that raised it then; 0 if unknown */
};

enum {
#define TV_LABEL(label, ...) TV_LABEL_##label,
#include "lib/counters/labels.def"
#undef TV_LABEL
	TV_NR_LABELS
};

enum tv_label_traits {
	TV_NAMES_OWNER = 1 << 0, /* the totals do not have it */
	TV_IS_NUMBER = 1 << 1, /* or "other" */
};

struct tv_label {
	char name[16];
	u16 offset, size; /* in a struct tv_counter */
	u8 traits;
};

extern const struct tv_label tv_labels[TV_NR_LABELS];

#define tv_for_each_label(label)                                                             \
	for (const struct tv_label *(label) = tv_labels; (label) < tv_labels + TV_NR_LABELS; \
	     (label)++)

static inline const char *tv_row_label(const struct tv_counter *row, const struct tv_label *label)
{
	return (const char *)row + label->offset;
}

static inline const char *tv_row_domain(const struct tv_counter *row)
{
	return row->domain == TV_DOMAIN_FOREIGN ? row->foreign_domain : tv_domain_name(row->domain);
}

struct tv_source {
	char name[32];
	char method[32]; /* "ftrace", "kretprobe", "fentry", ... */
	char reason[256]; /* why it is not active */
	bool active;
	bool is_aside; /* it is worth naming, but nobody asked for it to be watched */
	u64 missed;
	u64 unfollowed; /* open events whose loss is not in this reading */
};

#define TV_MAX_SOURCES 32

/* All zeros is the empty set. */
struct tv_counters {
	char epoch[40];
	char producer[16]; /* "module" or "bpf" */
	u64 start, time; /* the counts cover this span, in Unix seconds */
	u64 nr_perf_counters; /* that the producer knows, or 0 for those of release 0.1.0 */
	bool has_restarted; /* since the reading that it was held against, so these are its totals */
	bool is_from_afar; /* perhaps of another host, whose users have other names */
	u64 max_age; /* of a daemon's snapshot, in seconds; else 0 */
	struct tv_counter *rows;
	size_t nr_rows, max_rows;
	struct tv_source sources[TV_MAX_SOURCES];
	size_t nr_sources;
};

/* @row, which this declares, visits each row of @set. */
#define tv_for_each_row(row, set)                     \
	for (struct tv_counter * (row) = (set)->rows; \
	     (row) && (row) < (set)->rows + (set)->nr_rows; (row)++)

/* Leaves @set empty. */
void tv_counters_free(struct tv_counters *set);

/*
 * Appends a row for the caller to fill in with labels and a count. A @number that no table knows
 * becomes "other". The pointer holds until the next change to @set, and is NULL without memory.
 */
struct tv_counter *tv_counters_add(struct tv_counters *set, enum tv_domain domain, u64 number);

/* Appends a source, which is active unless there is a @reason. Returns NULL if there are too many. */
struct tv_source *tv_counters_add_source(struct tv_counters *set, const char *name,
					 const char *method, const char *reason);
const struct tv_source *tv_counters_source(const struct tv_counters *set, const char *name);

/* Sorts by domain, code and labels, and adds up rows that agree in all of them. */
void tv_counters_merge(struct tv_counters *set);

/* The row of a merged @set that has @key's domain, code, name and labels, or NULL. */
struct tv_counter *tv_counters_find(const struct tv_counters *set, const struct tv_counter *key);

/* Makes @row one of "other" in @view, or for TV_VIEW_TOTALS one without an owner. */
void tv_row_disown(struct tv_counter *row, enum tv_view view);
/* Does that to each row that has an owner, and merges. */
void tv_counters_disown(struct tv_counters *set, enum tv_view view);

/* Whether the producer knows that counter, and its source is active. */
bool tv_counters_watch(const struct tv_counters *set, enum tv_domain domain, u32 code);

/* Adds a zero row for each perf counter that has no row although its source is active. */
int tv_counters_fill_zeros(struct tv_counters *set, struct tv_error *err);

int tv_counters_copy(struct tv_counters *to, const struct tv_counters *from, struct tv_error *err);

/*
 * Leaves in @set what was counted after @earlier. Both are merged. In another epoch that is all of
 * @set, and not all that was lost, so it is marked as having restarted. What a row gained before it
 * was reclaimed is left in "other".
 */
int tv_counters_subtract(struct tv_counters *set, const struct tv_counters *earlier,
			 struct tv_error *err);

#define TV_RESTARTED                                                                           \
	"the counters have restarted in a new epoch: these are its totals, and what was lost " \
	"before it is unknown"

/* Whether two readings of one producer tell the same, whatever their times. */
bool tv_counters_are_alike(const struct tv_counters *a, const struct tv_counters *b);

/* The sum of the rows of a code, on one @pmu or, for NULL, on all. */
u64 tv_counters_total(const struct tv_counters *set, enum tv_domain domain, u32 code,
		      const char *pmu);

/* Fails, with a source's reason, if @set lists sources and none of them is active. */
int tv_counters_check_watched(const struct tv_counters *set, struct tv_error *err);

/* The same, if no source that would see the kernel lose data is active. */
int tv_counters_check_loss_watched(const struct tv_counters *set, struct tv_error *err);

/* Whether @row has a count that is loss or an error on its PMU. */
bool tv_row_is_finding(const struct tv_counter *row);
bool tv_counters_have_finding(const struct tv_counters *set);

/* A bit for each perf counter. */
typedef u32 tv_counter_mask;

/* Two measures of one loss. */
#define TV_STOP_COUNTERS (1U << TV_PERF_AUX_TRUNCATED | 1U << TV_PERF_AUX_OFF_MS)

static inline bool tv_row_is_in(const struct tv_counter *row, tv_counter_mask mask)
{
	return row->domain == TV_DOMAIN_PERF && row->code < TV_NR_PERF_COUNTERS &&
	       mask >> row->code & 1;
}

/* The count of another perf counter that has the labels of @row, in a merged @set. */
u64 tv_counters_beside(const struct tv_counters *set, const struct tv_counter *row, u32 code);

#define TV_SHARE_UNKNOWN (-1.0)

/* The share of time for which the truncated buffers with the labels of @row were not tracing. */
double tv_counters_share_off(const struct tv_counters *set, const struct tv_counter *row);

#define TV_SHORTFALL_SIZE 256

/* Says in @text, and returns, why the counts of @source may be low. Returns NULL if they are not. */
const char *tv_source_shortfall(const struct tv_source *source,
				char text[static TV_SHORTFALL_SIZE]);

#endif
