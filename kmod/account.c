// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/cred.h>
#include <linux/perf_event.h>
#include <linux/sched.h>
#include <linux/uaccess.h>
#include <linux/user_namespace.h>

#include <tracevet/codes.h>

#include "account.h"
#include "cgroups.h"
#include "job.h"
#include "names.h"
#include "totals.h"

static u32 payer_of(const struct cred *cred)
{
	kuid_t payer = cred->uid;

	for (const struct user_namespace *ns = cred->user_ns; ns->parent; ns = ns->parent)
		payer = ns->owner;
	return __kuid_val(payer);
}

void tv_account_set_task(struct tv_account *account, const struct task_struct *task)
{
	const struct cred *cred;
	const char *name;

	*account = (struct tv_account){ .pmu = account->pmu };
	if (!task || !pid_alive(task))
		return;
	cred = rcu_dereference(task->real_cred);
	account->owner = (struct tv_owner){
		.pid = task->tgid,
		.cpu = -1,
		.uid = __kuid_val(cred->uid),
		.payer = payer_of(cred),
	};
	/* Threads may be named apart from their program. A rename can tear this copy, harmlessly. */
	name = READ_ONCE(task->group_leader)->comm;
	memcpy(account->owner.program, name, strnlen(name, TV_PROGRAM_SIZE - 1));
	account->cgroup = tv_cgroup_of(task);
	account->job = tv_job_above(task);
}

void tv_account_get(struct tv_account *account)
{
	account->cgroup = tv_cgroup_get(account->cgroup);
	account->job = tv_job_get(account->job);
}

void tv_account_put(const struct tv_account *account)
{
	tv_job_put(account->job);
	tv_cgroup_put(account->cgroup);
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
	return tv_name_id(TV_DOMAIN_PERF, tv_pmu_label(copy));
}

void tv_account_of_event(struct tv_account *account, const struct perf_event *event,
			 const struct task_struct *user)
{
	const struct task_struct *owner = READ_ONCE(event->owner);

	account->pmu = pmu_of(event);
	/* The kernel's own events are owned by TASK_TOMBSTONE, which is -1. */
	tv_account_set_task(account, IS_ERR(owner) ? NULL : owner ?: user);
	account->kind = tv_kind_of(event->attr.type, event->attr.config);
	account->owner.cpu = event->cpu;
}

void tv_account_add(const struct tv_account *account, enum tv_domain domain, u32 number, u64 n)
{
	const struct tv_key key = tv_account_key(account, domain, tv_counted_code(domain, number));

	/* Jobs have the kernel's counts only. */
	if (!tv_domain_is_reported(domain))
		tv_job_add(account, key, n);
	if (account->pending && domain == TV_DOMAIN_PERF && number < TV_NR_PERF_COUNTERS)
		atomic64_add(n, &account->pending->counts[number]);
	else
		tv_totals_add(account, key, n);
}

void tv_account_settle(const struct tv_account *account)
{
	for (u32 code = 0; code < TV_NR_PERF_COUNTERS; code++) {
		atomic64_t *count = &account->pending->counts[code];

		if (atomic64_read(count))
			tv_totals_add(account, tv_account_key(account, TV_DOMAIN_PERF, code),
				      atomic64_xchg(count, 0));
	}
}
