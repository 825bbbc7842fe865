// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* An open-addressed table whose cells are claimed with cmpxchg() and never given back. */
#include <linux/hash.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/sort.h>
#include <linux/timekeeping.h>

#include "tally.h"

struct tv_cell {
	u64 key; /* 0 while free */
	time64_t last;
	struct tv_buffers buffers;
};

static u64 pack(struct tv_key key)
{
	return (u64)(key.domain + 1) << 40 | (u64)key.code << 24 | (u64)key.kind << 16 | key.pmu;
}

struct tv_key tv_tally_key(const struct tv_tally *tally, unsigned int cell)
{
	const u64 packed = READ_ONCE(tally->cells[cell].key);

	return (struct tv_key){
		.domain = (packed >> 40) - 1,
		.code = packed >> 24,
		.kind = packed >> 16,
		.pmu = packed,
	};
}

int tv_tally_init(struct tv_tally *tally, unsigned int bits)
{
	const gfp_t gfp = GFP_KERNEL_ACCOUNT;

	tally->bits = bits;
	tally->cells = kvcalloc(BIT(bits), sizeof(*tally->cells), gfp);
	tally->counts = __alloc_percpu_gfp(sizeof(atomic64_t) << bits, sizeof(atomic64_t), gfp);
	if (tally->cells && tally->counts)
		return 0;
	tv_tally_destroy(tally);
	return -ENOMEM;
}

void tv_tally_destroy(struct tv_tally *tally)
{
	free_percpu(tally->counts);
	kvfree(tally->cells);
}

int tv_tally_cell(struct tv_tally *tally, struct tv_key key)
{
	const u64 packed = pack(key);
	const unsigned int size = BIT(tally->bits), first = hash_64(packed, tally->bits);

	for (unsigned int i = 0; i < size; i++) {
		const unsigned int cell = (first + i) & (size - 1);
		u64 *const word = &tally->cells[cell].key;
		const u64 found = READ_ONCE(*word) ?: cmpxchg64(word, 0, packed);

		if (!found || found == packed)
			return cell;
	}
	return -1;
}

void tv_tally_add(struct tv_tally *tally, struct tv_key key, u64 n, struct tv_buffers buffers)
{
	const time64_t now = ktime_get_real_seconds(); /* a plain load on 64-bit machines */
	const int index = tv_tally_cell(tally, key);
	struct tv_cell *cell;

	if (index < 0)
		return;
	cell = &tally->cells[index];
	/* Written once a second at most, so that the line stays shared between CPUs. */
	if (n && READ_ONCE(cell->last) != now)
		WRITE_ONCE(cell->last, now);
	/* A race can pair two events' sizes, which only advice depends on. */
	if (tv_shows_buffers(key.domain, key.code))
		cell->buffers = buffers;
	/* Atomic against NMIs, and against the task moving to another CPU. */
	atomic64_add(n, raw_cpu_ptr(tally->counts) + index);
}

static int compare_rows(const void *left, const void *right)
{
	const u64 a = pack(((const struct tv_row *)left)->key);
	const u64 b = pack(((const struct tv_row *)right)->key);

	return (a > b) - (a < b);
}

struct tv_row *tv_tally_read(const struct tv_tally *tally, unsigned int *nr_rows)
{
	struct tv_row *rows = kvmalloc_array(BIT(tally->bits), sizeof(*rows), GFP_KERNEL);
	unsigned int n = 0, cpu;

	if (!rows)
		return NULL;
	for (unsigned int i = 0; i < BIT(tally->bits); i++) {
		struct tv_sum sum = { .cell = i };

		if (!READ_ONCE(tally->cells[i].key))
			continue;
		/* Possible, not online: an offline CPU keeps what it counted. */
		for_each_possible_cpu(cpu)
			sum.count += atomic64_read(per_cpu_ptr(tally->counts, cpu) + i);
		sum.last = READ_ONCE(tally->cells[i].last);
		sum.buffers = tally->cells[i].buffers;
		rows[n++] = (struct tv_row){ tv_tally_key(tally, i), sum };
		cond_resched();
	}
	sort(rows, n, sizeof(*rows), compare_rows, NULL);
	*nr_rows = n;
	return rows;
}
