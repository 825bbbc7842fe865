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
	return (u64)(key.domain + 1) << 56 | (u64)key.code << 40 | (u64)key.kind << 32 |
	       (u64)key.pmu << 16 | key.program;
}

static struct tv_key unpack(u64 packed)
{
	return (struct tv_key){
		.domain = (packed >> 56) - 1,
		.code = packed >> 40,
		.kind = packed >> 32,
		.pmu = packed >> 16,
		.program = packed,
	};
}

int tv_tally_init(struct tv_tally *tally, unsigned int bits)
{
	const gfp_t gfp = GFP_KERNEL_ACCOUNT;

	tally->bits = bits;
	atomic_set(&tally->used, 0);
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

static struct tv_cell *find_cell(struct tv_tally *tally, u64 key, unsigned int reserve)
{
	const unsigned int size = BIT(tally->bits), first = hash_64(key, tally->bits);

	for (unsigned int i = 0; i < size; i++) {
		struct tv_cell *cell = &tally->cells[(first + i) & (size - 1)];
		u64 found = READ_ONCE(cell->key);

		if (!found && atomic_read(&tally->used) + reserve >= size)
			return NULL;
		if (!found) {
			found = cmpxchg64(&cell->key, 0, key);
			if (!found)
				atomic_inc(&tally->used);
		}
		if (!found || found == key)
			return cell;
	}
	return NULL;
}

bool tv_tally_add(struct tv_tally *tally, struct tv_key key, u64 n, struct tv_buffers buffers,
		  unsigned int reserve)
{
	struct tv_cell *cell = find_cell(tally, pack(key), reserve);
	const time64_t now = ktime_get_real_seconds(); /* a plain load on 64-bit machines */

	if (!cell)
		return false;
	/* Written once a second at most, so that the line stays shared between CPUs. */
	if (n && READ_ONCE(cell->last) != now)
		WRITE_ONCE(cell->last, now);
	/* A race can pair two events' sizes, which only advice depends on. */
	if (tv_shows_buffers(key.domain, key.code))
		cell->buffers = buffers;
	/* Atomic against NMIs, and against the task moving to another CPU. */
	atomic64_add(n, raw_cpu_ptr(tally->counts) + (cell - tally->cells));
	return true;
}

static int compare_rows(const void *left, const void *right)
{
	const u64 a = pack(((const struct tv_row *)left)->key);
	const u64 b = pack(((const struct tv_row *)right)->key);

	return (a > b) - (a < b);
}

static unsigned int merge_rows(struct tv_row *rows, unsigned int nr_rows)
{
	unsigned int kept = 0;

	sort(rows, nr_rows, sizeof(*rows), compare_rows, NULL);
	for (unsigned int i = 0; i < nr_rows; i++) {
		if (kept && !compare_rows(&rows[kept - 1], &rows[i])) {
			rows[kept - 1].count += rows[i].count;
			if (rows[i].last > rows[kept - 1].last) {
				rows[kept - 1].last = rows[i].last;
				rows[kept - 1].buffers = rows[i].buffers;
			}
		} else {
			rows[kept++] = rows[i];
		}
	}
	return kept;
}

struct tv_row *tv_tally_read(const struct tv_tally *tally, bool by_program, unsigned int *nr_rows)
{
	struct tv_row *rows = kvmalloc_array(BIT(tally->bits), sizeof(*rows), GFP_KERNEL);
	unsigned int n = 0, cpu;

	if (!rows)
		return NULL;
	for (unsigned int i = 0; i < BIT(tally->bits); i++) {
		const u64 key = READ_ONCE(tally->cells[i].key);
		struct tv_row *row = &rows[n];

		if (!key)
			continue;
		*row = (struct tv_row){ .key = unpack(key), .buffers = tally->cells[i].buffers };
		if (!by_program)
			row->key.program = 0;
		/* Possible, not online: an offline CPU keeps what it counted. */
		for_each_possible_cpu(cpu)
			row->count += atomic64_read(per_cpu_ptr(tally->counts, cpu) + i);
		row->last = READ_ONCE(tally->cells[i].last);
		n++;
		cond_resched();
	}
	*nr_rows = merge_rows(rows, n);
	return rows;
}
