// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/seq_file.h>
#include <linux/slab.h>

#include <tracevet/codes.h>
#include <tracevet/record.h>

#include "events.h"
#include "names.h"
#include "rows.h"
#include "sources.h"
#include "totals.h"

struct listing {
	struct seq_file *seq;
	enum tv_view view;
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
		show_label(list, "pmu", tv_name_text(&tv_pmu_names, key.pmu));
	if (key.kind)
		show_label(list, "kind", tv_kind_name(key.kind));
	if (key.domain == TV_DOMAIN_PERF)
		list->present |= BIT(key.code);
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

/* A perf counter that is watched and has no row yet is shown as zero. */
static void show_zeros(struct listing *list)
{
	struct tv_source_state source;

	for (u32 code = 0; code < TV_NR_PERF_COUNTERS; code++) {
		const struct tv_key key = { TV_DOMAIN_PERF, .code = code };

		tv_source_read(tv_source_of(TV_DOMAIN_PERF, code), &source);
		if (list->present & BIT(code) || source.reason[0])
			continue;
		begin_row(list, key);
		end_row(list, key, &(struct tv_sum){});
	}
}

static int show_rows(struct seq_file *seq, const struct tv_tally *tally,
		     const struct tv_extract *extract)
{
	struct listing *list = kzalloc(sizeof(*list), GFP_KERNEL);
	int ret;

	if (!list)
		return -ENOMEM;
	list->seq = seq;
	list->view = extract ? extract->view : TV_VIEW_TOTALS;
	for (u32 i = 0; extract && i < extract->nr_pages && !seq_has_overflowed(seq); i++) {
		show_page(list, extract, tv_extract_page(extract, i));
		cond_resched();
	}
	ret = show_rest(list, tally, extract);
	if (list->view == TV_VIEW_TOTALS)
		show_zeros(list);
	ret = ret ?: list->nr_shown;
	kfree(list);
	return ret;
}

int tv_show_host_rows(struct seq_file *seq, enum tv_view view)
{
	struct tv_extract *extract =
		tv_totals_extract(view, view == TV_VIEW_RECORDER ? tv_events_call_roll() : 0);
	const int ret = extract ? show_rows(seq, &tv_totals, extract) : -ENOMEM;

	kvfree(extract);
	return ret;
}

int tv_show_job_rows(struct seq_file *seq, const struct tv_tally *tally)
{
	return show_rows(seq, tally, NULL);
}
