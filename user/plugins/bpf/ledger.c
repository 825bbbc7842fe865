// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <tracevet/codes.h>
#include <tracevet/extract.h>

#include "lib/base/clock.h"
#include "plugins/bpf/ledger.h"

static_assert(MAX_ROWS <= TV_MAX_CELLS, "each row is a cell");

/* Its pages take no memory until they are used, provided that they are small ones. */
int ledger_open(struct producer *bpf, struct tv_error *err)
{
	const u32 nr_cpus = libbpf_num_possible_cpus();
	void *memory = mmap(NULL, tv_ledger_size(nr_cpus), PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		return tv_fail(err, "counters: %m");
	madvise(memory, tv_ledger_size(nr_cpus), MADV_NOHUGEPAGE);
	bpf->ledger = memory;
	tv_ledger_init(bpf->ledger, nr_cpus, arc4random());
	return 0;
}

void ledger_close(struct producer *bpf)
{
	if (bpf->ledger)
		munmap(bpf->ledger, tv_ledger_size(libbpf_num_possible_cpus()));
}

static u32 unix_time(const struct producer *bpf, u64 ns_since_boot)
{
	return ns_since_boot ? (bpf->boot_ns + ns_since_boot) / TV_NS_PER_S : 0;
}

static int post(struct producer *bpf, const struct delivery *from, struct tv_error *err)
{
	const struct counters_bpf__bss *bss = bpf->skel->bss;
	const struct row_key *key = &bss->rows[from->key.row].key;
	const char *const part = tv_pmu_label(key->pmu);
	const struct tv_posting posting = {
		.owner = from->key.owner,
		.cgroup = from->key.cgroup ? bss->found_path : "",
		.domain = key->domain,
		.code = key->code,
		.part = tv_book_stir(key->domain << 16 | key->kind, part, strlen(part)),
		.sum = { from->note.count, unix_time(bpf, from->note.first_ns),
			 unix_time(bpf, from->note.last_ns), from->note.buffers, from->key.row },
	};

	if (from->key.cgroup && (from->key.cgroup != bpf->found_cgroup || !*bss->found_path) &&
	    hooks_run(bpf->skel->progs.find_path, from->key.cgroup, err))
		return -1;
	bpf->found_cgroup = from->key.cgroup ?: bpf->found_cgroup;
	if (from->key.is_answer)
		tv_ledger_answer(bpf->ledger, &posting);
	else
		tv_ledger_post(bpf->ledger, &posting);
	return 0;
}

static int compare_ages(const void *left, const void *right)
{
	const struct delivery *a = left, *b = right;

	return (a->note.last_ns > b->note.last_ns) - (a->note.last_ns < b->note.last_ns);
}

/* Returns how many of the older generations' notes it has put into @all, or -1. */
static ssize_t gather(const struct producer *bpf, struct delivery *all, size_t room,
		      struct tv_error *err)
{
	const struct counters_bpf__bss *bss = bpf->skel->bss;
	size_t count = 0;

	do {
		if (hooks_run(bpf->skel->progs.deliver, 0, err))
			return -1;
		memcpy(all + count, bss->delivered, bss->nr_delivered * sizeof(*all));
		count += bss->nr_delivered;
	} while (bss->nr_delivered == MAX_DELIVERED && count + MAX_DELIVERED <= room);
	return (ssize_t)count;
}

/* The notes come in no order, and the ledger keeps what is posted last. */
static int deliver(struct producer *bpf, struct tv_error *err)
{
	struct counters_bpf__bss *bss = bpf->skel->bss;
	struct delivery *all;
	ssize_t count;
	size_t room;
	int ret = 0;

	bss->nr_news = 0;
	__atomic_add_fetch(&bss->generation, 1, __ATOMIC_SEQ_CST);
	if (!bss->notes_quota.used)
		return 0;
	room = bss->notes_quota.used + MAX_DELIVERED;
	all = reallocarray(NULL, room, sizeof(*all));
	if (!all)
		return tv_fail(err, "counters: %m");
	count = gather(bpf, all, room, err);
	if (count > 0)
		qsort(all, count, sizeof(*all), compare_ages);
	for (ssize_t i = 0; !ret && i < count; i++)
		ret = post(bpf, &all[i], err);
	free(all);
	return count < 0 ? -1 : ret;
}

int ledger_update(struct producer *bpf, struct tv_error *err)
{
	struct timespec now;

	if (hooks_harvest(bpf, err))
		return -1;
	clock_gettime(CLOCK_REALTIME, &now);
	bpf->boot_ns = now.tv_sec * TV_NS_PER_S + now.tv_nsec - bpf->skel->bss->harvest_ns;
	if (deliver(bpf, err))
		return -1;
	if (bpf->skel->bss->paths_quota.used < PATHS_LIMIT / 8)
		return 0;
	return hooks_run(bpf->skel->progs.sweep_paths, 0, err);
}

static struct tv_counter *add_row(const struct producer *bpf, enum tv_view view,
				  const struct tv_sum *sum, struct tv_counters *set)
{
	const struct row_key *key = &bpf->skel->bss->rows[sum->cell].key;
	struct tv_counter *row = tv_counters_add(set, key->domain, key->code);

	if (!row)
		return NULL;
	row->count = sum->count;
	row->first = sum->first;
	row->last = sum->last;
	if (view == TV_VIEW_RECORDER || tv_shows_buffers(key->domain, key->code)) {
		row->ring = sum->buffers.ring ? (sum->buffers.ring - 1ULL) * getpagesize() : 0;
		row->aux = (u64)sum->buffers.aux * getpagesize();
	}
	snprintf(row->kind, sizeof(row->kind), "%s", tv_kind_name(key->kind));
	if (row->domain == TV_DOMAIN_PERF)
		snprintf(row->pmu, sizeof(row->pmu), "%s", tv_pmu_label(key->pmu));
	else if (row->domain == TV_DOMAIN_FTRACE)
		snprintf(row->instance, sizeof(row->instance), "%s", key->pmu);
	else if (row->domain == TV_DOMAIN_BPF)
		snprintf(row->map, sizeof(row->map), "%s", *key->pmu ? key->pmu : TV_OTHER);
	return row;
}

static void name_owner(struct tv_counter *row, enum tv_view view, const struct tv_owner *owner,
		       const char *cgroup)
{
	if (tv_view_shows(view, TV_VIEW_PROGRAM))
		snprintf(row->program, sizeof(row->program), "%s",
			 *owner->program ? owner->program : TV_OTHER);
	if (tv_view_shows(view, TV_VIEW_USER))
		snprintf(row->uid, sizeof(row->uid), "%u", owner->uid);
	if (tv_view_shows(view, TV_VIEW_CGROUP))
		snprintf(row->cgroup, sizeof(row->cgroup), "%s", *cgroup ? cgroup : TV_OTHER);
	if (view == TV_VIEW_RECORDER)
		snprintf(row->pid, sizeof(row->pid), "%d", owner->pid);
	if (view == TV_VIEW_RECORDER && owner->cpu >= 0)
		snprintf(row->cpu, sizeof(row->cpu), "%d", owner->cpu);
}

/* Both return false without memory. */
static bool add_page(const struct producer *bpf, const struct tv_extract *extract,
		     const struct tv_page *page, struct tv_counters *set)
{
	const bool is_live = tv_page_is_live(extract, page);

	for (const struct tv_sum *sum = page->sums; sum < page->sums + page->nr_sums; sum++) {
		struct tv_counter *row;

		if (!sum->count && !is_live)
			continue;
		row = add_row(bpf, extract->view, sum, set);
		if (!row)
			return false;
		name_owner(row, extract->view, &page->name.owner,
			   tv_page_text(extract->shape, page));
		row->is_live = is_live;
	}
	return true;
}

static bool add_rest(const struct producer *bpf, const struct tv_extract *extract,
		     struct tv_counters *set)
{
	const struct counters_bpf__bss *bss = bpf->skel->bss;

	for (u32 cell = 0; cell < bss->nr_rows && cell < MAX_ROWS; cell++) {
		const struct row *from = &bss->rows[cell];
		struct tv_sum sum = { .count = __atomic_load_n(&from->count, __ATOMIC_ACQUIRE) };
		struct tv_counter *row;

		sum.last = unix_time(bpf, from->last_ns);
		sum.buffers = from->buffers;
		sum.cell = cell;
		tv_extract_add_rest(extract, &sum);
		if (!sum.count)
			continue;
		row = add_row(bpf, extract->view, &sum, set);
		if (!row)
			return false;
		tv_row_disown(row, extract->view);
	}
	return true;
}

static int call_roll(struct producer *bpf, struct tv_error *err)
{
	tv_ledger_call_roll(bpf->ledger);
	return hooks_run(bpf->skel->progs.call_roll, 0, err) ?: deliver(bpf, err);
}

int ledger_read(struct producer *bpf, enum tv_view view, struct tv_counters *set,
		struct tv_error *err)
{
	struct tv_extract *extract;
	bool has_memory;

	if (ledger_update(bpf, err) || (view == TV_VIEW_RECORDER && call_roll(bpf, err)))
		return -1;
	set->time = unix_time(bpf, bpf->skel->bss->harvest_ns);
	extract = malloc(tv_extract_size(bpf->ledger, view));
	if (!extract)
		return tv_fail(err, "counters: %m");
	tv_extract(extract, bpf->ledger, view, bpf->ledger->roll);
	has_memory = add_rest(bpf, extract, set);
	for (u32 i = 0; has_memory && i < extract->nr_pages; i++)
		has_memory = add_page(bpf, extract, tv_extract_page(extract, i), set);
	free(extract);
	return has_memory ? 0 : tv_fail(err, "counters: %m");
}
