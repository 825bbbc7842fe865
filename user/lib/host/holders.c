// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Who else uses a PMU. The kernel does not say which PMU a perf descriptor is for, so this weighs
 * the signs in /proc and keeps the processes with the strongest.
 */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/sysfs.h"
#include "lib/host/trials.h"

#define PERF_FILE "anon_inode:[perf_event]"

enum sign {
	HAS_EVENTS = 1,
	NAMES_PMU = 2, /* the one sign that other users' processes show */
	HAS_AUX_BUFFER = 4,
	ALL_SIGNS = 7,
};

/* Returns -1 where the descriptors may not be seen. */
static int has_events(const char *pid)
{
	char path[300], target[sizeof(PERF_FILE)];
	const struct dirent *entry;
	bool found = false;
	DIR *fds;

	snprintf(path, sizeof(path), "/proc/%s/fd", pid);
	fds = opendir(path);
	if (!fds)
		return -1;
	while (!found && (entry = readdir(fds))) {
		found = readlinkat(dirfd(fds), entry->d_name, target, sizeof(target)) ==
				sizeof(target) - 1 &&
			!memcmp(target, PERF_FILE, sizeof(target) - 1);
	}
	closedir(fds);
	return found;
}

/* A data ring is mapped at offset 0, and an AUX buffer after it. */
static bool has_aux_buffer(const char *pid)
{
	char line[512], offset[24];
	bool found = false;
	FILE *maps;

	snprintf(line, sizeof(line), "/proc/%s/maps", pid);
	maps = fopen(line, "re");
	if (!maps)
		return false;
	while (!found && fgets(line, sizeof(line), maps)) {
		found = strstr(line, PERF_FILE) && sscanf(line, "%*s %*s %23s", offset) == 1 &&
			strtoull(offset, NULL, 16);
	}
	fclose(maps);
	return found;
}

/* Looks for an event such as "intel_pt//u" or "arm_spe/.../", but not inside a shell's script. */
static bool names_pmu(const char *pid, const char *pmu)
{
	char args[4096], *rest = args;

	tv_sysfs_read(args, sizeof(args), "/proc/%s/cmdline", pid);
	for (const char *arg; (arg = strsep(&rest, "\n"));) {
		const char *name = strstr(arg, tv_tracer_prefix(tv_tracer_of(pmu)));

		if (name && strchr(name, '/') && !strchr(arg, ' '))
			return true;
	}
	return false;
}

/* Looking through descriptors is slow, and in vain where the name is @needed and missing. */
static unsigned int signs_of(const char *pid, const char *pmu, unsigned int needed)
{
	const unsigned int named = names_pmu(pid, pmu) ? NAMES_PMU : 0;
	const int events = !named && needed == ALL_SIGNS ? 0 : has_events(pid);

	if (events <= 0)
		return events ? named : 0;
	return named | HAS_EVENTS | (has_aux_buffer(pid) ? HAS_AUX_BUFFER : 0);
}

static void add_holder(struct tv_host *host, int proc, const char *pid, unsigned int signs)
{
	struct tv_host_holder *holder = &host->holders[host->nr_holders];
	struct stat st;

	if (host->nr_holders == TV_HOST_MAX_HOLDERS || fstatat(proc, pid, &st, 0))
		return;
	holder->pid = strtol(pid, NULL, 10);
	holder->uid = st.st_uid;
	holder->seen = (signs & HAS_EVENTS) && signs != HAS_EVENTS;
	tv_sysfs_read(holder->name, sizeof(holder->name), "/proc/%s/comm", pid);
	host->nr_holders++;
}

static void find_holders(struct tv_host *host, const char *pmu, unsigned int strongest)
{
	DIR *proc = opendir("/proc");
	const struct dirent *entry;

	if (!proc)
		return;
	while ((entry = readdir(proc))) {
		const long pid = strtol(entry->d_name, NULL, 10);
		const unsigned int signs =
			pid && pid != getpid() ? signs_of(entry->d_name, pmu, strongest) : 0;

		if (signs > strongest) {
			strongest = signs;
			host->nr_holders = 0;
		}
		if (signs == strongest)
			add_holder(host, dirfd(proc), entry->d_name, signs);
	}
	closedir(proc);
}

/* A busy PMU has a holder, so any sign will do. Otherwise only a sure one is worth a word. */
void tv_host_find_holders(struct tv_host *host)
{
	for (unsigned int i = 0; i < host->nr_traces; i++) {
		if (host->traces[i].open_errno == EBUSY) {
			find_holders(host, host->traces[i].pmu, HAS_EVENTS);
			return;
		}
	}
	if (host->nr_traces && host->traces[0].bytes)
		find_holders(host, host->traces[0].pmu, ALL_SIGNS);
}
