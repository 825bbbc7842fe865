// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * ftrace hooks on the perf core's loss paths; none is on the path of a successful sample.
 *
 * Kprobes would undercount: they are skipped while any other kprobe's handler runs on the CPU, as
 * when a PMI interrupts it, and kprobes/enabled stops them unannounced. A PERMANENT ftrace_ops has
 * neither fault.
 */
#include <linux/perf_event.h>

#include "compat.h"
#include "events.h"
#include "hooks.h"
#include "sources.h"

struct hook {
	const char *function;
	enum tv_source_id source;
	/* A hook has one of the two. */
	void (*count)(const struct tv_account *account, struct ftrace_regs *fregs);
	void (*follow)(struct perf_event *event, struct ftrace_regs *fregs);
	bool attached;
#ifdef CONFIG_DYNAMIC_FTRACE
	struct ftrace_ops ops;
#endif
};

static void count_aux(const struct tv_account *account, struct ftrace_regs *fregs)
{
	tv_rule_aux(account, tv_ftrace_arg(fregs, 2), tv_ftrace_arg(fregs, 3));
}

static void count_throttle(const struct tv_account *account, struct ftrace_regs *fregs)
{
	tv_rule_throttle(account, (int)tv_ftrace_arg(fregs, 1));
}

static void count_lost_samples(const struct tv_account *account, struct ftrace_regs *fregs)
{
	tv_rule_lost_samples(account, tv_ftrace_arg(fregs, 1));
}

/* ring_buffer_attach(event, rb) serves mmap() and redirection, and with a NULL @rb, detaching. */
static void follow_attach(struct perf_event *event, struct ftrace_regs *fregs)
{
	if (tv_ftrace_arg(fregs, 1))
		tv_event_track(event, current);
}

static void follow_free(struct perf_event *event, struct ftrace_regs *fregs)
{
	tv_event_release(event);
}

static struct hook counting_hooks[] = {
	{ TV_HOOK_AUX, TV_SOURCE_AUX, .count = count_aux },
	{ TV_HOOK_THROTTLE, TV_SOURCE_THROTTLE, .count = count_throttle },
	{ TV_HOOK_LOST_SAMPLES, TV_SOURCE_LOST_SAMPLES, .count = count_lost_samples },
};

static struct hook attach_hook = { TV_HOOK_RING_ATTACH, TV_SOURCE_LOST_RECORDS,
				   .follow = follow_attach };
static struct hook free_hook = { TV_HOOK_EVENT_FREE, TV_SOURCE_LOST_RECORDS,
				 .follow = follow_free };

#ifdef CONFIG_DYNAMIC_FTRACE
/* Every hooked function takes the event first. Runs in any context. */
static void on_call(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		    struct ftrace_regs *fregs)
{
	const struct hook *hook = container_of(ops, struct hook, ops);
	struct perf_event *event = (struct perf_event *)tv_ftrace_arg(fregs, 0);
	struct tv_account spare;

	if (hook->follow) {
		hook->follow(event, fregs);
		return;
	}
	rcu_read_lock();
	hook->count(tv_event_account(event, &spare), fregs);
	rcu_read_unlock();
}

/*
 * When ftrace_set_filter() runs out of memory it can return 0 with an empty filter, which matches
 * every function. A hash's contents are private, but all empty ones are the same object.
 */
static int set_filter(struct ftrace_ops *ops, const char *function)
{
	unsigned char name[32]; /* ftrace_set_filter() writes to it */
	const int len = strscpy((char *)name, function, sizeof(name));
	const int ret = ftrace_set_filter(ops, name, len, 1) ?: ftrace_set_notrace(ops, NULL, 0, 1);

	if (ret)
		return ret;
	if (rcu_access_pointer(ops->func_hash->filter_hash) ==
	    rcu_access_pointer(ops->func_hash->notrace_hash))
		return -ENOMEM;
	return 0;
}

static bool attach(struct hook *hook)
{
	int ret;

	hook->ops.func = on_call;
	hook->ops.flags = FTRACE_OPS_FL_PERMANENT | TV_FTRACE_ARG_FLAGS;
	ret = set_filter(&hook->ops, hook->function);
	if (ret == -EINVAL) {
		tv_source_fail(hook->source, "this kernel has no traceable %s()", hook->function);
	} else {
		ret = ret ?: register_ftrace_function(&hook->ops);
		if (ret == -EBUSY)
			tv_source_fail(hook->source, "kernel.ftrace_enabled was 0 at load");
		else if (ret)
			tv_source_fail(hook->source, "hooking %s() failed: %pe", hook->function,
				       ERR_PTR(ret));
	}
	if (ret)
		ftrace_free_filter(&hook->ops);
	hook->attached = !ret;
	return hook->attached;
}

/* ftrace waits for running callbacks of a module's ops. */
static void detach(struct hook *hook)
{
	if (!hook->attached)
		return;
	unregister_ftrace_function(&hook->ops);
	ftrace_free_filter(&hook->ops);
	hook->attached = false;
}
#else
static bool attach(struct hook *hook)
{
	tv_source_fail(hook->source, "this kernel lacks CONFIG_DYNAMIC_FTRACE");
	return false;
}

static void detach(struct hook *hook)
{
}
#endif

/* A free that went unseen would leave a dangling pointer, so that hook is first in and last out. */
static void stop_following(void)
{
	detach(&attach_hook);
	tv_events_stop();
	detach(&free_hook);
}

static int start_following(void)
{
	int ret = 0;

	tv_source_declare(TV_SOURCE_LOST_RECORDS, "ftrace", TV_HOOK_RING_ATTACH, NULL);
	if (attach(&free_hook) && attach(&attach_hook)) {
		ret = tv_events_adopt();
		if (!ret) {
			tv_events_start();
			return 0;
		}
	}
	stop_following();
	return ret;
}

int tv_hooks_init(void)
{
	const int ret = start_following();

	for (size_t i = 0; !ret && i < ARRAY_SIZE(counting_hooks); i++) {
		struct hook *hook = &counting_hooks[i];

		tv_source_declare(hook->source, "ftrace", hook->function, NULL);
		attach(hook);
	}
	return ret;
}

void tv_hooks_exit(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(counting_hooks); i++)
		detach(&counting_hooks[i]);
	stop_following();
}
