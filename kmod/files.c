// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/debugfs.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>
#include <linux/uuid.h>

#include <tracevet/codes.h>
#include <tracevet/record.h>

#include "cpus.h"
#include "events.h"
#include "files.h"
#include "names.h"
#include "overruns.h"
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

static void show_label(struct seq_file *seq, const char *key, const struct tv_names *names, u16 id)
{
	char quoted[TV_QUOTED_SIZE(TV_PMU_SIZE)];

	if (id != TV_ID_NONE)
		seq_printf(seq, " %s=%s", key, tv_quote(quoted, tv_name_text(names, id)));
}

static void show_row(struct seq_file *seq, const struct tv_row *row)
{
	const struct tv_key *key = &row->key;

	seq_printf(seq, "domain=%s name=%s", tv_domain_name(key->domain),
		   tv_counter_name(key->domain, key->code));
	if (tv_code_is_public(key->domain, key->code))
		seq_printf(seq, " code=%u", key->code);
	show_label(seq, key->domain == TV_DOMAIN_FTRACE ? "instance" : "pmu", &tv_pmu_names,
		   key->pmu);
	if (key->kind)
		seq_printf(seq, " kind=%s", tv_kind_name(key->kind));
	show_label(seq, "program", &tv_program_names, key->program);
	seq_printf(seq, " count=%llu", row->count);
	if (row->last)
		seq_printf(seq, " last=%lld", row->last);
	if (row->buffers.ring > 1)
		seq_printf(seq, " ring=%lu", (row->buffers.ring - 1) * PAGE_SIZE);
	if (row->buffers.aux)
		seq_printf(seq, " aux=%lu", row->buffers.aux * PAGE_SIZE);
	seq_putc(seq, '\n');
}

/* A perf counter that is watched and has no row yet is shown as zero. Returns the rows shown. */
static unsigned int show_zeros(struct seq_file *seq, const struct tv_row *rows,
			       unsigned int nr_rows)
{
	unsigned int present = 0, shown = 0;
	struct tv_source_state source;

	for (unsigned int i = 0; i < nr_rows && rows[i].key.domain == TV_DOMAIN_PERF; i++)
		present |= BIT(rows[i].key.code);
	for (u32 code = 0; code < TV_NR_PERF_COUNTERS; code++) {
		tv_source_read(tv_source_of(TV_DOMAIN_PERF, code), &source);
		if (present & BIT(code) || source.reason[0])
			continue;
		show_row(seq, &(struct tv_row){ .key = { TV_DOMAIN_PERF, .code = code } });
		shown++;
	}
	return shown;
}

static int show_counters(struct seq_file *seq, const struct tv_tally *tally, bool by_program)
{
	const char *file = by_program ? "programs" : "errors";
	unsigned int nr_rows, nr_zeros = 0;
	struct tv_row *rows;

	tv_events_harvest();
	tv_overruns_harvest();
	rows = tv_tally_read(tally, by_program, &nr_rows);
	if (!rows)
		return -ENOMEM;
	show_header(seq, file);
	if (!by_program)
		nr_zeros = show_zeros(seq, rows, nr_rows);
	for (unsigned int i = 0; i < nr_rows; i++)
		show_row(seq, &rows[i]);
	seq_printf(seq, TV_TRAILER_FMT, file, nr_zeros + nr_rows);
	kvfree(rows);
	return 0;
}

static int errors_show(struct seq_file *seq, void *unused)
{
	return show_counters(seq, &tv_totals, false);
}

static int programs_show(struct seq_file *seq, void *unused)
{
	return show_counters(seq, &tv_totals, true);
}

/* A job has misses of its own, and the events that the host cannot follow are not its concern. */
static int show_sources(struct seq_file *seq, const u64 *job_missed)
{
	const int unfollowed = job_missed ? 0 : tv_events_catch_up();
	char quoted[TV_QUOTED_SIZE(TV_REASON_SIZE)];
	struct tv_source_state source;

	if (unfollowed < 0)
		return unfollowed;
	show_header(seq, "sources");
	for (enum tv_source_id id = 0; id < TV_NR_SOURCES; id++) {
		tv_source_read(id, &source);
		seq_printf(seq, "source=%s state=%s method=%s hook=%s missed=%llu",
			   tv_source_name(id), source.reason[0] ? "unavailable" : "active",
			   source.method, source.hook, job_missed ? job_missed[id] : source.missed);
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
	return show_sources(seq, NULL);
}

int tv_show_job(struct seq_file *seq, const struct tv_tally *tally, const u64 *missed)
{
	return show_counters(seq, tally, false) ?: show_sources(seq, missed);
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
	debugfs_create_devm_seqfile(owner, "sources", dir, sources_show);
}

void tv_files_remove(void)
{
	debugfs_remove(dir);
}
