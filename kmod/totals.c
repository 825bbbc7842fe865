// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/percpu.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "cgroups.h"
#include "totals.h"

#define INTERRUPT_TRIES 1000

struct tv_tally tv_totals;

static DEFINE_RAW_SPINLOCK(ledger_lock);
static DEFINE_PER_CPU(int, ledger_depth);
static struct tv_ledger *ledger;
static char path[TV_CGROUP_SIZE]; /* under the lock too */

int tv_totals_init(void)
{
	ledger = kvzalloc(tv_ledger_size(num_possible_cpus()), GFP_KERNEL);
	if (!ledger || tv_tally_init(&tv_totals, ilog2(TV_MAX_CELLS))) {
		kvfree(ledger);
		return -ENOMEM;
	}
	tv_ledger_init(ledger, num_possible_cpus(), get_random_u64());
	return 0;
}

void tv_totals_exit(void)
{
	tv_tally_destroy(&tv_totals);
	kvfree(ledger);
}

static void lock_ledger(void) __acquires(ledger_lock)
{
	preempt_disable();
	this_cpu_inc(ledger_depth);
	raw_spin_lock(&ledger_lock);
}

static void unlock_ledger(void) __releases(ledger_lock)
{
	raw_spin_unlock(&ledger_lock);
	this_cpu_dec(ledger_depth);
	preempt_enable();
}

/* Under the lock. There are cells for all keys that the limits on names allow. */
static bool describe(struct tv_posting *posting, const struct tv_account *account,
		     struct tv_key key)
{
	const int cell = tv_tally_cell(&tv_totals, key);

	*posting = (struct tv_posting){
		.owner = account->owner,
		.cgroup = tv_cgroup_path(account->cgroup, path),
		.domain = key.domain,
		.code = key.code,
		.part = key.domain << 24 | key.kind << 16 | key.pmu,
		.sum = { .buffers = account->buffers, .cell = cell },
	};
	return cell >= 0;
}

static void post(const struct tv_account *account, struct tv_key key, u64 n)
{
	struct tv_posting posting;

	if (!describe(&posting, account, key))
		return;
	posting.sum.count = n;
	posting.sum.first = posting.sum.last = ktime_get_real_seconds();
	tv_ledger_post(ledger, &posting);
}

/* An interrupt waits only a little, as the holder may be in one that is waiting for this CPU. */
static bool try_to_post(const struct tv_account *account, struct tv_key key, u64 n)
{
	if (in_task()) {
		raw_spin_lock(&ledger_lock);
		post(account, key, n);
		raw_spin_unlock(&ledger_lock);
		return true;
	}
	for (unsigned int i = 0; i < INTERRUPT_TRIES; i++) {
		if (raw_spin_trylock(&ledger_lock)) {
			post(account, key, n);
			raw_spin_unlock(&ledger_lock);
			return true;
		}
		cpu_relax();
	}
	return false;
}

void tv_totals_add(const struct tv_account *account, struct tv_key key, u64 n)
{
	bool is_posted;

	/* A probe that is hit under the lock must not wait for its own CPU. */
	preempt_disable();
	is_posted = this_cpu_inc_return(ledger_depth) == 1 && try_to_post(account, key, n);
	this_cpu_dec(ledger_depth);
	preempt_enable();
	/* The tally keeps the buffers of the totals either way. */
	tv_tally_add(&tv_totals, key, is_posted ? 0 : n, account->buffers);
}

u32 tv_totals_call_roll(void)
{
	u32 roll;

	lock_ledger();
	roll = tv_ledger_call_roll(ledger);
	unlock_ledger();
	return roll;
}

void tv_totals_answer(const struct tv_account *account, enum tv_domain domain, u32 code)
{
	const struct tv_key key = tv_account_key(account, domain, code);
	struct tv_posting posting;

	lock_ledger();
	if (describe(&posting, account, key))
		tv_ledger_answer(ledger, &posting);
	unlock_ledger();
}

/* The first size is a guess, made without the lock. The books grow only until they are full. */
struct tv_extract *tv_totals_extract(enum tv_view view, u32 roll)
{
	size_t room = tv_extract_size(ledger, view), size;

	for (;; room = size + size / 8) {
		struct tv_extract *extract = kvmalloc(room, GFP_KERNEL);

		if (!extract)
			return NULL;
		lock_ledger();
		size = tv_extract_size(ledger, view);
		if (size <= room)
			tv_extract(extract, ledger, view, roll);
		unlock_ledger();
		if (size <= room)
			return extract;
		kvfree(extract);
	}
}
