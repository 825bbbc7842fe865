// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Counts failed perf_event_open() calls with a kretprobe. A system call never starts inside
 * another kprobe's handler, so here a kprobe is exact for as long as kprobes are switched on.
 */
#include <linux/kprobes.h>
#include <linux/sched.h>

#include "account.h"
#include "hooks.h"
#include "names.h"
#include "sources.h"

/* Calls in flight at once. They sleep, so the default of two a CPU is far too few. */
#define MAX_ACTIVE 4096

/* The first serves 32-bit programs too, but exists only where the compiler did not inline it. */
static const char *const symbols[] = {
	"__do_sys_perf_event_open",
	"__x64_sys_perf_event_open",
	"__arm64_sys_perf_event_open",
	"sys_perf_event_open",
};

static struct kretprobe probe;
static bool attached;

static long return_value(struct pt_regs *regs)
{
#ifdef CONFIG_PPC64
	/* There regs_return_value() takes the sign from CR0, as for a return to user space. */
	return regs->gpr[3];
#else
	return regs_return_value(regs);
#endif
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct tv_account account = { .pmu = TV_ID_NONE };

	rcu_read_lock();
	tv_account_set_task(&account, current);
	tv_rule_open(&account, return_value(regs));
	rcu_read_unlock();
	return 0;
}

/* No exported state tells of kprobes/enabled=0, so see whether a probe of our own still fires. */
static atomic_t canary_hits;

static noinline void tv_canary(void)
{
	barrier();
}

static int on_canary(struct kprobe *kprobe, struct pt_regs *regs)
{
	atomic_inc(&canary_hits);
	return 0;
}

static struct kprobe canary = { .pre_handler = on_canary };

static void poll_probe(struct tv_source_state *state)
{
	const int hits = atomic_read(&canary_hits);

	tv_canary();
	if (atomic_read(&canary_hits) == hits)
		strscpy(state->reason, "kprobes are switched off in debugfs (kprobes/enabled)",
			sizeof(state->reason));
	state->missed = READ_ONCE(probe.nmissed) + READ_ONCE(probe.kp.nmissed);
}

static int register_probe(void)
{
	int ret = -ENOENT;

	for (size_t i = 0; ret && ret != -ENOMEM && i < ARRAY_SIZE(symbols); i++) {
		probe = (struct kretprobe){
			.kp.symbol_name = symbols[i],
			.handler = on_return,
			.maxactive = MAX_ACTIVE,
		};
		ret = register_kretprobe(&probe);
	}
	return ret;
}

void tv_opens_init(void)
{
	int ret;

	tv_source_declare(TV_SOURCE_OPEN, "kretprobe", "perf_event_open", poll_probe);
	canary.symbol_name = KBUILD_MODNAME ":tv_canary";
	ret = register_kprobe(&canary);
	if (!ret) {
		ret = register_probe();
		if (ret)
			unregister_kprobe(&canary);
	}
	attached = !ret;
	if (ret)
		tv_source_fail(TV_SOURCE_OPEN, "probing perf_event_open() failed: %pe",
			       ERR_PTR(ret));
}

void tv_opens_exit(void)
{
	if (!attached)
		return;
	unregister_kretprobe(&probe);
	unregister_kprobe(&canary);
}
