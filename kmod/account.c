// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/perf_event.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#include <tracevet/codes.h>

#include "account.h"
#include "job.h"
#include "names.h"

/* 32 KiB a CPU, the most that one per-CPU allocation can have. */
#define TOTALS_BITS 12

/* Kept for the program "other", enough for all its rows, so that no count lacks a cell. */
#define OTHER_CELLS 1024

struct tv_tally tv_totals;

int tv_account_init(void)
{
	tv_names_init();
	return tv_tally_init(&tv_totals, TOTALS_BITS);
}

void tv_account_exit(void)
{
	tv_tally_destroy(&tv_totals);
}

void tv_account_set_task(struct tv_account *account, const struct task_struct *task)
{
	*account = (struct tv_account){ .pmu = account->pmu };
	if (!task || !pid_alive(task))
		return;
	/* Threads may be named apart from their program. A rename can tear this copy, harmlessly. */
	memcpy(account->program, READ_ONCE(task->group_leader)->comm, TV_PROGRAM_SIZE - 1);
	account->job = tv_job_above(task);
}

/*
 * Newer kernels can take a PMU away from its events, and free it with no grace period. They clear
 * event->pmu first, so a copy of the name is good if that pointer stands afterwards.
 */
static u16 pmu_of(const struct perf_event *event)
{
	const struct pmu *pmu = READ_ONCE(event->pmu);
	char copy[TV_PMU_SIZE] = "";
	const char *name;

	if (!pmu || copy_from_kernel_nofault(&name, &pmu->name, sizeof(name)))
		return TV_ID_OTHER;
	for (size_t i = 0; name && i < sizeof(copy) - 1; i++) {
		if (copy_from_kernel_nofault(&copy[i], &name[i], 1) || !copy[i])
			break;
	}
	/* Orders the copy before the second look. */
	smp_rmb();
	if (READ_ONCE(event->pmu) != pmu)
		return TV_ID_OTHER;
	return tv_name_id(&tv_pmu_names, tv_pmu_label(copy));
}

void tv_account_of_event(struct tv_account *account, const struct perf_event *event,
			 const struct task_struct *user)
{
	const struct task_struct *owner = READ_ONCE(event->owner);

	account->pmu = pmu_of(event);
	/* The kernel's own events are owned by TASK_TOMBSTONE, which is -1. */
	tv_account_set_task(account, IS_ERR(owner) ? NULL : owner ?: user);
	account->kind = tv_kind_of(event->attr.type, event->attr.config);
}

void tv_account_add(const struct tv_account *account, enum tv_domain domain, u32 number, u64 n)
{
	struct tv_key key = {
		.domain = domain,
		.code = tv_counted_code(domain, number),
		.kind = account->kind,
		.pmu = account->pmu,
	};

	tv_job_add(account->job, key, n, account->buffers);

	key.program = tv_name_id(&tv_program_names, account->program);
	if (!tv_tally_add(&tv_totals, key, n, account->buffers, OTHER_CELLS)) {
		key.program = TV_ID_OTHER;
		tv_tally_add(&tv_totals, key, n, account->buffers, 0);
	}
}
