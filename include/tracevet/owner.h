/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Whom a count is put down to, and the ways in which counts are listed. */
#ifndef TRACEVET_OWNER_H
#define TRACEVET_OWNER_H

#include <tracevet/counters.h>

/* Each is a file, and the rows of each add up to the same totals. */
enum tv_view {
	TV_VIEW_TOTALS,
	TV_VIEW_PROGRAM,
	TV_VIEW_USER,
	TV_VIEW_CGROUP,
	TV_VIEW_RECORDER,
	TV_NR_VIEWS
};

/* A cgroup whose path is longer is counted as the deepest of its ancestors that fits. */
#define TV_CGROUP_SIZE 384

/* Ids are those of the host's own namespaces. All zeros is nobody that is known. */
struct tv_owner {
	char program[TV_PROGRAM_SIZE];
	s32 pid;
	s32 cpu; /* of the event, or -1 */
	u32 uid;
	/* Whose share of a table it takes. A user namespace has many ids, and its maker pays for all. */
	u32 payer;
};

static inline const char *tv_view_file(enum tv_view view)
{
	static const char names[TV_NR_VIEWS][12] = { "errors", "programs", "users", "cgroups",
						     "recorders" };

	return names[view];
}

/* The label that reads "other" in the rows for which @view has no name. */
static inline const char *tv_view_label(enum tv_view view)
{
	static const char names[TV_NR_VIEWS][8] = { "", "program", "uid", "cgroup", "program" };

	return names[view];
}

/* Whether the rows of @view have the label that @by is named for. */
static inline bool tv_view_shows(enum tv_view view, enum tv_view by)
{
	return view == by || view == TV_VIEW_RECORDER;
}

#endif
