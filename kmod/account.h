/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Whom a count is put down to, and the totals. All of it is safe in NMI but for set-up. */
#ifndef TV_ACCOUNT_H
#define TV_ACCOUNT_H

#include <tracevet/counters.h>

#include "tally.h"

struct perf_event;
struct task_struct;

struct tv_account {
	char program[TV_PROGRAM_SIZE];
	u16 pmu;
	u8 kind;
	struct tv_buffers buffers;
	struct tv_job *job;
};

extern struct tv_tally tv_totals;

int tv_account_init(void);
void tv_account_exit(void);

/*
 * Both need rcu_read_lock(), which also keeps account->job. A NULL task is an unknown program.
 * An event whose owner has exited is put down to @user, a task that is known to hold it.
 */
void tv_account_set_task(struct tv_account *account, const struct task_struct *task);
void tv_account_of_event(struct tv_account *account, const struct perf_event *event,
			 const struct task_struct *user);

/* A @number that no table knows is counted as "other". */
void tv_account_add(const struct tv_account *account, enum tv_domain domain, u32 number, u64 n);

/* <tracevet/rules.h> counts into an account. */
#define tv_rule_ctx tv_account
#include <tracevet/rules.h>

static inline void tv_rule_count(const struct tv_account *ctx, enum tv_domain domain, u32 code,
				 u64 n)
{
	tv_account_add(ctx, domain, code, n);
}

#endif
