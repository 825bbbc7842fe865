// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Counts failed perf_event_open() calls with a kretprobe. A system call never starts inside
 * another kprobe's handler, so here a kprobe is exact for as long as kprobes are switched on.
 */
#include <linux/kprobes.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/stop_machine.h>

#include "account.h"
#include "ftrace.h"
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

/* Not in the module's own memory, since they may have to outlive it. NULL unless attached. */
static struct probes {
	struct kretprobe call;
	struct kprobe canary;
} * probes;

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct tv_account account = { .pmu = TV_ID_NONE };

	rcu_read_lock();
	tv_account_set_task(&account, current);
	tv_rule_open(&account, tv_regs_result(regs));
	rcu_read_unlock();
	return 0;
}

/*
 * No exported state tells whether probes are switched off, so see whether one of our own still
 * fires. It has to go through ftrace if the real one does, and only then.
 */
static atomic_t canary_hits;

static noinline void tv_traced_canary(void)
{
	barrier();
}

static noinline notrace void tv_plain_canary(void)
{
	barrier();
}

static bool uses_ftrace(void)
{
	return kprobe_ftrace(&probes->call.kp);
}

static int on_canary(struct kprobe *kprobe, struct pt_regs *regs)
{
	atomic_inc(&canary_hits);
	return 0;
}

static const char *why_silent(void)
{
	if (!uses_ftrace() || tv_ftrace_is_held_on())
		return "kprobes are switched off in debugfs (kprobes/enabled)";
	return "kernel.ftrace_enabled is 0, or else kprobes/enabled in debugfs is";
}

static bool canary_sings(void)
{
	const int hits = atomic_read(&canary_hits);

	tv_traced_canary();
	tv_plain_canary();
	return atomic_read(&canary_hits) != hits;
}

static void poll_probe(struct tv_source_state *state)
{
	if (uses_ftrace())
		tv_ftrace_poll(state);
	if (!state->reason[0] && !canary_sings())
		strscpy(state->reason, why_silent(), sizeof(state->reason));
	state->missed = READ_ONCE(probes->call.nmissed) + READ_ONCE(probes->call.kp.nmissed);
}

static int register_probes(void)
{
	int ret = -ENOENT;

	for (size_t i = 0; ret && ret != -ENOMEM && i < ARRAY_SIZE(symbols); i++) {
		probes->call = (struct kretprobe){
			.kp.symbol_name = symbols[i],
			.handler = on_return,
			.maxactive = MAX_ACTIVE,
		};
		ret = register_kretprobe(&probes->call);
	}
	if (ret)
		return ret;
	probes->canary.symbol_name = uses_ftrace() ? KBUILD_MODNAME ":tv_traced_canary" :
						     KBUILD_MODNAME ":tv_plain_canary";
	probes->canary.pre_handler = on_canary;
	ret = register_kprobe(&probes->canary);
	if (ret)
		unregister_kretprobe(&probes->call);
	return ret;
}

void tv_opens_init(void)
{
	int ret;

	tv_source_declare(TV_SOURCE_OPEN, "kretprobe", "perf_event_open", poll_probe);
	probes = kzalloc(sizeof(*probes), GFP_KERNEL);
	ret = probes ? register_probes() : -ENOMEM;
	if (!ret)
		return;
	kfree(probes);
	probes = NULL;
	tv_source_fail(TV_SOURCE_OPEN, "probing perf_event_open() failed: %pe", ERR_PTR(ret));
}

static void silence(struct kprobe *kprobe)
{
	kprobe->flags |= KPROBE_FLAG_DISABLED;
	kprobe->symbol_name = NULL;
}

/* Runs with the machine stopped, because kprobes tests a handler and calls it in two steps. */
static int abandon_probes(void *unused)
{
	silence(&probes->canary);
	silence(&probes->call.kp);
	probes->canary.pre_handler = NULL;
	probes->call.handler = NULL;
	return 0;
}

/*
 * A dead ftrace keeps a probe whatever we ask. One that is switched off lets it go but keeps stale
 * flags, and shuts itself down when it finds them later.
 */
static bool can_disarm(void)
{
	return !uses_ftrace() ||
	       (!tv_ftrace_is_dead() && (tv_ftrace_is_held_on() || canary_sings()));
}

void tv_opens_exit(void)
{
	if (!probes)
		return;
	if (!can_disarm()) {
		stop_machine(abandon_probes, NULL, NULL);
		return;
	}
	unregister_kretprobe(&probes->call);
	unregister_kprobe(&probes->canary);
	kfree(probes);
}
