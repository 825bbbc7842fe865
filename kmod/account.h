/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Whom a count is put down to. All of it is safe in NMI, unless it says otherwise. */
#ifndef TV_ACCOUNT_H
#define TV_ACCOUNT_H

#include <tracevet/owner.h>

#include "tally.h"

struct perf_event;
struct task_struct;

/* Counts of the perf domain that have yet to reach the totals. */
struct tv_pending {
	atomic64_t counts[TV_NR_PERF_COUNTERS];
};

struct tv_account {
	struct tv_owner owner;
	u16 pmu;
	u8 kind;
	struct tv_buffers buffers;
	struct cgroup *cgroup;
	struct tv_job *job;
	struct tv_pending *pending; /* without it, each count takes a lock that all CPUs share */
};

/*
 * Both need rcu_read_lock(), which also keeps the account's cgroup and job. A NULL task is an unknown
 * one. An event whose owner has exited is put down to @user, a task that is known to hold it.
 */
void tv_account_set_task(struct tv_account *account, const struct task_struct *task);
void tv_account_of_event(struct tv_account *account, const struct perf_event *event,
			 const struct task_struct *user);

/* Keeps @account past the RCU section. Putting it is not for NMI. */
void tv_account_get(struct tv_account *account);
void tv_account_put(const struct tv_account *account);

/* A @number that no table knows is counted as "other". */
void tv_account_add(const struct tv_account *account, enum tv_domain domain, u32 number, u64 n);
/* Moves what is pending to the totals. */
void tv_account_settle(const struct tv_account *account);

/* <tracevet/rules.h> counts into an account. */
#define tv_rule_ctx tv_account
#include <tracevet/rules.h>

static inline void tv_rule_count(const struct tv_account *ctx, enum tv_domain domain, u32 code,
				 u64 n)
{
	tv_account_add(ctx, domain, code, n);
}

static inline struct tv_key tv_account_key(const struct tv_account *account, enum tv_domain domain,
					   u32 code)
{
	return (struct tv_key){ domain, account->kind, code, account->pmu };
}

#endif
