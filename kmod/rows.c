// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/seq_file.h>
#include <linux/slab.h>

#include <tracevet/codes.h>
#include <tracevet/record.h>

#include "events.h"
#include "job.h"
#include "names.h"
#include "overruns.h"
#include "ringbufs.h"
#include "rows.h"
#include "sources.h"
#include "totals.h"

struct listing {
	struct seq_file *seq;
	struct tv_job *job; /* or NULL for the host */
	enum tv_view view;
	bool has_drops; /* a row of the bpf domain */
	int nr_shown;
	unsigned int present; /* a bit for each perf counter that has a row */
	char quoted[TV_QUOTED_SIZE(TV_CGROUP_SIZE)];
};

static void show_label(struct listing *list, const char *key, const char *text)
{
	seq_printf(list->seq, " %s=%s", key, tv_quote(list->quoted, text));
}

static void begin_row(struct listing *list, struct tv_key key)
{
	seq_printf(list->seq, "domain=%s name=%s", tv_domain_name(key.domain),
		   tv_counter_name(key.domain, key.code));
	if (tv_code_is_public(key.domain, key.code))
		seq_printf(list->seq, " code=%u", key.code);
	if (key.pmu != TV_ID_NONE)
		show_label(list, tv_names_label(key.domain), tv_name_text(key.domain, key.pmu));
	if (key.kind)
		show_label(list, "kind", tv_kind_name(key.kind));
	if (key.domain == TV_DOMAIN_PERF && key.code < TV_NR_PERF_COUNTERS)
		list->present |= BIT(key.code);
	list->has_drops |= key.domain == TV_DOMAIN_BPF;
}

static void end_row(struct listing *list, struct tv_key key, const struct tv_sum *sum)
{
	const bool has_buffers =
		list->view == TV_VIEW_RECORDER || tv_shows_buffers(key.domain, key.code);

	seq_printf(list->seq, " count=%llu", sum->count);
	if (sum->last)
		seq_printf(list->seq, " last=%u", sum->last);
	if (sum->first)
		seq_printf(list->seq, " first=%u", sum->first);
	if (has_buffers && sum->buffers.ring > 1)
		seq_printf(list->seq, " ring=%lu", (sum->buffers.ring - 1) * PAGE_SIZE);
	if (has_buffers && sum->buffers.aux)
		seq_printf(list->seq, " aux=%lu", sum->buffers.aux * PAGE_SIZE);
	seq_putc(list->seq, '\n');
	list->nr_shown++;
}

static void show_owner(struct listing *list, const struct tv_owner *owner, const char *cgroup)
{
	if (tv_view_shows(list->view, TV_VIEW_PROGRAM))
		show_label(list, "program", *owner->program ? owner->program : TV_OTHER);
	if (tv_view_shows(list->view, TV_VIEW_USER))
		seq_printf(list->seq, " uid=%u", owner->uid);
	if (tv_view_shows(list->view, TV_VIEW_CGROUP))
		show_label(list, "cgroup", *cgroup ? cgroup : TV_OTHER);
	if (list->view == TV_VIEW_RECORDER)
		seq_printf(list->seq, " pid=%d", owner->pid);
	if (list->view == TV_VIEW_RECORDER && owner->cpu >= 0)
		seq_printf(list->seq, " cpu=%d", owner->cpu);
}

static void show_page(struct listing *list, const struct tv_extract *extract,
		      const struct tv_page *page)
{
	const bool is_live = tv_page_is_live(extract, page);

	for (const struct tv_sum *sum = page->sums; sum < page->sums + page->nr_sums; sum++) {
		const struct tv_key key = tv_tally_key(&tv_totals, sum->cell);

		if (!sum->count && !is_live)
			continue;
		begin_row(list, key);
		show_owner(list, &page->name.owner, tv_page_text(extract->shape, page));
		if (is_live)
			seq_puts(list->seq, " live=1");
		end_row(list, key, sum);
	}
}

/* What is in no page. Without an @extract, that is just what @tally has. */
static int show_rest(struct listing *list, const struct tv_tally *tally,
		     const struct tv_extract *extract)
{
	unsigned int nr_rows;
	struct tv_row *rows = tv_tally_read(tally, &nr_rows);

	if (!rows)
		return -ENOMEM;
	for (struct tv_row *row = rows; row < rows + nr_rows; row++) {
		if (extract)
			tv_extract_add_rest(extract, &row->sum);
		if (!row->sum.count)
			continue;
		begin_row(list, row->key);
		if (list->view != TV_VIEW_TOTALS)
			show_label(list, tv_view_label(list->view), TV_OTHER);
		end_row(list, row->key, &row->sum);
	}
	kvfree(rows);
	return 0;
}

static void show_zero(struct listing *list, enum tv_domain domain, u32 code)
{
	const struct tv_key key = { domain, .code = code };
	struct tv_source_state source;

	tv_source_read(tv_source_of(domain, code), &source);
	if (domain == TV_DOMAIN_BPF)
		tv_ringbufs_view(&source, list->job);
	if (source.reason[0])
		return;
	begin_row(list, key);
	end_row(list, key, &(struct tv_sum){});
}

/* For those counters that are watched and have no row yet. */
static void show_zeros(struct listing *list)
{
	for (u32 code = 0; code < TV_NR_PERF_COUNTERS; code++) {
		if (!(list->present & BIT(code)))
			show_zero(list, TV_DOMAIN_PERF, code);
	}
	if (!list->has_drops)
		show_zero(list, TV_DOMAIN_BPF, TV_BPF_RINGBUF_DROPS);
}

static int show_rows(struct seq_file *seq, struct tv_job *job, const struct tv_extract *extract)
{
	struct listing *list = kmalloc(sizeof(*list), GFP_KERNEL);
	int ret;

	if (!list)
		return -ENOMEM;
	*list = (struct listing){ seq, job, extract ? extract->view : TV_VIEW_TOTALS };
	for (u32 i = 0; extract && i < extract->nr_pages && !seq_has_overflowed(seq); i++) {
		show_page(list, extract, tv_extract_page(extract, i));
		cond_resched();
	}
	ret = show_rest(list, job ? tv_job_tally(job) : &tv_totals, extract);
	if (list->view == TV_VIEW_TOTALS)
		show_zeros(list);
	ret = ret ?: list->nr_shown;
	kfree(list);
	return ret;
}

static u32 call_roll(void)
{
	const u32 roll = tv_totals_call_roll();

	tv_events_answer_roll();
	tv_overruns_answer_roll();
	tv_ringbufs_answer_roll();
	return roll;
}

int tv_show_host_rows(struct seq_file *seq, enum tv_view view)
{
	const u32 roll = view == TV_VIEW_RECORDER ? call_roll() : 0;
	struct tv_extract *extract = tv_totals_extract(view, roll);
	const int ret = extract ? show_rows(seq, NULL, extract) : -ENOMEM;

	kvfree(extract);
	return ret;
}

int tv_show_job_rows(struct seq_file *seq, struct tv_job *job)
{
	return show_rows(seq, job, NULL);
}
