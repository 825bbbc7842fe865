// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/cred.h>
#include <linux/debugfs.h>
#include <linux/seq_file.h>
#include <linux/timekeeping.h>
#include <linux/uuid.h>

#include <tracevet/record.h>

#include "cpus.h"
#include "events.h"
#include "files.h"
#include "job.h"
#include "overruns.h"
#include "ringbufs.h"
#include "rows.h"
#include "sources.h"

static struct dentry *dir;
static uuid_t epoch;
static time64_t start;

void tv_files_init(void)
{
	uuid_gen(&epoch);
	start = ktime_get_real_seconds();
}

static void show_header(struct seq_file *seq, const char *file)
{
	seq_printf(seq, TV_HEADER_FMT " epoch=%pUb producer=module start=%lld time=%lld", file,
		   TV_FORMAT_VERSION, &epoch, start, ktime_get_real_seconds());
	seq_printf(seq, " perf_counters=%d\n", TV_NR_PERF_COUNTERS);
}

void tv_harvest(void)
{
	tv_events_harvest();
	tv_overruns_harvest();
	tv_ringbufs_harvest();
}

/* Of @job, or for NULL of the host. */
static int show_counters(struct seq_file *seq, enum tv_view view, struct tv_job *job)
{
	int nr_rows;

	tv_harvest();
	show_header(seq, tv_view_file(view));
	nr_rows = job ? tv_show_job_rows(seq, job) : tv_show_host_rows(seq, view);
	if (nr_rows < 0)
		return nr_rows;
	seq_printf(seq, TV_TRAILER_FMT, tv_view_file(view), nr_rows);
	return 0;
}

static int errors_show(struct seq_file *seq, void *unused)
{
	return show_counters(seq, TV_VIEW_TOTALS, NULL);
}

static int programs_show(struct seq_file *seq, void *unused)
{
	return show_counters(seq, TV_VIEW_PROGRAM, NULL);
}

/* Some hosts let everyone into debugfs, and lockdown allows no other mode than 0444. */
static int show_to_root(struct seq_file *seq, enum tv_view view)
{
	if (!uid_eq(seq->file->f_cred->fsuid, GLOBAL_ROOT_UID) &&
	    !file_ns_capable(seq->file, &init_user_ns, CAP_PERFMON))
		return -EACCES;
	return show_counters(seq, view, NULL);
}

static int users_show(struct seq_file *seq, void *unused)
{
	return show_to_root(seq, TV_VIEW_USER);
}

static int cgroups_show(struct seq_file *seq, void *unused)
{
	return show_to_root(seq, TV_VIEW_CGROUP);
}

static int recorders_show(struct seq_file *seq, void *unused)
{
	return show_to_root(seq, TV_VIEW_RECORDER);
}

/* A job has misses of its own, and the events that the host cannot follow are not its concern. */
static int show_sources(struct seq_file *seq, struct tv_job *job, const u64 *job_missed)
{
	const int unfollowed = job ? 0 : tv_events_catch_up();
	char quoted[TV_QUOTED_SIZE(TV_REASON_SIZE)];
	struct tv_source_state source;

	if (unfollowed < 0)
		return unfollowed;
	show_header(seq, "sources");
	for (enum tv_source_id id = 0; id < TV_NR_SOURCES; id++) {
		tv_source_read(id, &source);
		if (job)
			source.missed = job_missed[id];
		if (id == TV_SOURCE_RINGBUF)
			tv_ringbufs_view(&source, job);
		seq_printf(seq, "source=%s state=%s method=%s hook=%s missed=%llu",
			   tv_source_name(id), source.reason[0] ? "unavailable" : "active",
			   source.method, source.hook, source.missed);
		if (source.is_aside)
			seq_puts(seq, " aside=1");
		if (id == TV_SOURCE_LOST_RECORDS && unfollowed)
			seq_printf(seq, " unfollowed=%d", unfollowed);
		if (source.reason[0])
			seq_printf(seq, " reason=%s", tv_quote(quoted, source.reason));
		seq_putc(seq, '\n');
	}
	seq_printf(seq, TV_TRAILER_FMT, "sources", TV_NR_SOURCES);
	return 0;
}

static int sources_show(struct seq_file *seq, void *unused)
{
	return show_sources(seq, NULL, NULL);
}

int tv_show_job(struct seq_file *seq, struct tv_job *job, const u64 *missed)
{
	return show_counters(seq, TV_VIEW_TOTALS, job) ?: show_sources(seq, job, missed);
}

/*
 * These files' operations are debugfs's own. An open one therefore holds no reference to this
 * module, so a daemon that polls cannot make rmmod fail, and closing it afterwards is safe. They
 * have mode 0444 and no ioctl or mmap, which is what lockdown lets through.
 */
void tv_files_create(struct device *owner)
{
	dir = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_devm_seqfile(owner, "cpus", dir, tv_cpus_show);
	debugfs_create_devm_seqfile(owner, "errors", dir, errors_show);
	debugfs_create_devm_seqfile(owner, "programs", dir, programs_show);
	debugfs_create_devm_seqfile(owner, "users", dir, users_show);
	debugfs_create_devm_seqfile(owner, "cgroups", dir, cgroups_show);
	debugfs_create_devm_seqfile(owner, "recorders", dir, recorders_show);
	debugfs_create_devm_seqfile(owner, "sources", dir, sources_show);
}

void tv_files_remove(void)
{
	debugfs_remove(dir);
}
