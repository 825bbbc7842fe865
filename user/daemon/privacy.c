// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <mntent.h>
#include <poll.h>

#include "daemon/privacy.h"

/* The service's own /proc always has hidepid. */
#define HOST_MOUNTS "/proc/1/mounts"

/* The kernel lists the option only where it hides something. The last mount is the one on top. */
static bool has_hidepid(FILE *mounts)
{
	const struct mntent *entry;
	bool found = true;

	if (fseek(mounts, 0, SEEK_SET))
		return true;
	while ((entry = getmntent(mounts))) {
		if (!strcmp(entry->mnt_dir, "/proc"))
			found = hasmntopt(entry, "hidepid");
	}
	return found;
}

bool privacy_follow(struct privacy *privacy)
{
	const bool before = privacy->hides_processes;

	if (!privacy->mounts)
		privacy->mounts = setmntent(HOST_MOUNTS, "r");
	else if (!poll(&(struct pollfd){ fileno(privacy->mounts), POLLPRI, 0 }, 1, 0))
		return false;
	privacy->hides_processes = !privacy->mounts || has_hidepid(privacy->mounts);
	return privacy->hides_processes != before;
}

void privacy_close(struct privacy *privacy)
{
	if (privacy->mounts)
		endmntent(privacy->mounts);
}

bool privacy_allows(const struct privacy *privacy, enum tv_view view)
{
	return view == TV_VIEW_TOTALS || (view != TV_VIEW_RECORDER && !privacy->hides_processes);
}

/* /proc tells a process's name, user and cgroup, but not what it has mapped or opened. */
void privacy_redact(const struct privacy *privacy, enum tv_view view, struct tv_counters *set)
{
	if (privacy->hides_processes) {
		tv_counters_disown(set, view);
		return;
	}
	tv_for_each_row(row, set) {
		if (!*row->pid)
			continue;
		row->ring = row->aux = 0;
		*row->cpu = '\0';
	}
	tv_counters_merge(set);
}
