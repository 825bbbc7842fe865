// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * ftrace hooks on the perf core's loss paths; none is on the path of a successful sample.
 *
 * Kprobes would undercount: they are skipped while any other kprobe's handler runs on the CPU, as
 * when a PMI interrupts it, and kprobes/enabled stops them unannounced. A PERMANENT ftrace_ops has
 * neither fault.
 */
#include <linux/perf_event.h>

#include "events.h"
#include "ftrace.h"
#include "hooks.h"

struct hook {
	tv_ftrace_call *call;
	const char *function;
	enum tv_source_id source;
	bool optional;
	struct ftrace_ops *ops; /* while it is attached */
};

/* An event of our own, until the free hook has seen it go. */
static struct perf_event *trial;

static struct perf_event *event_of(struct ftrace_regs *fregs)
{
	return (struct perf_event *)tv_ftrace_arg(fregs, 0);
}

static void on_event_free(struct ftrace_regs *fregs)
{
	if (event_of(fregs) == READ_ONCE(trial))
		WRITE_ONCE(trial, NULL);
	tv_event_release(event_of(fregs));
}

/* ring_buffer_attach(event, rb) serves mmap() and redirection, and with a NULL @rb, detaching. */
static void on_ring_attach(struct ftrace_regs *fregs)
{
	const void *rb = (const void *)tv_ftrace_arg(fregs, 1);

	if (rb)
		tv_event_attach(event_of(fregs), rb);
}

/* perf_mmap(file, vma) */
static void on_mmap(struct ftrace_regs *fregs)
{
	const struct file *file = (const struct file *)tv_ftrace_arg(fregs, 0);

	tv_event_map(file->private_data, (struct vm_area_struct *)tv_ftrace_arg(fregs, 1));
}

static void on_enable(struct ftrace_regs *fregs)
{
	tv_event_enable(event_of(fregs));
}

static void on_aux(struct ftrace_regs *fregs)
{
	rcu_read_lock();
	tv_event_aux(event_of(fregs), tv_ftrace_arg(fregs, 2), tv_ftrace_arg(fregs, 3));
	rcu_read_unlock();
}

static void on_throttle(struct ftrace_regs *fregs)
{
	struct tv_account spare;

	rcu_read_lock();
	tv_rule_throttle(tv_event_account(event_of(fregs), &spare), (int)tv_ftrace_arg(fregs, 1));
	rcu_read_unlock();
}

static void on_lost_samples(struct ftrace_regs *fregs)
{
	struct tv_account spare;

	rcu_read_lock();
	tv_rule_lost_samples(tv_event_account(event_of(fregs), &spare), tv_ftrace_arg(fregs, 1));
	rcu_read_unlock();
}

static struct hook hooks[] = {
#define TV_HOOK(name, ...) { on_##name, __VA_ARGS__ },
#include <tracevet/tables/hooks.def>
	/* For the sizes of the buffers, which BPF reads from a struct that no header has. */
	TV_HOOK(mmap, "perf_mmap", TV_SOURCE_LOST_RECORDS, true)
#undef TV_HOOK
};

static struct hook *const free_hook = &hooks[0], *const attach_hook = &hooks[1];

static bool attach(struct hook *hook)
{
	struct ftrace_ops *ops = tv_ftrace_attach(hook->function, hook->call);
	const int ret = PTR_ERR_OR_ZERO(ops);

	hook->ops = ret ? NULL : ops;
	if (!ret || hook->optional)
		return true;
	if (ret == -EINVAL)
		tv_source_fail(hook->source, "this kernel has no traceable %s()", hook->function);
	else if (ret == -EBUSY)
		tv_source_fail(hook->source, "kernel.ftrace_enabled was 0 at load");
	else if (ret == -ENODEV)
		tv_source_fail(hook->source, TV_FTRACE_DEAD);
	else if (ret == -EOPNOTSUPP)
		tv_source_fail(hook->source, "this kernel lacks CONFIG_DYNAMIC_FTRACE");
	else
		tv_source_fail(hook->source, "hooking %s() failed: %pe", hook->function, ops);
	return false;
}

static void detach(struct hook *hook)
{
	if (hook->ops)
		tv_ftrace_detach(hook->ops);
	hook->ops = NULL;
}

/* Link-time optimisation can inline a function and still keep a copy that takes a hook. */
static bool sees_frees(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.disabled = 1,
	};
	struct perf_event *event = perf_event_create_kernel_counter(
		&attr, cpumask_first(cpu_online_mask), NULL, NULL, NULL);

	if (IS_ERR(event)) {
		tv_source_fail(free_hook->source, "trying the hook on %s() failed: %pe",
			       free_hook->function, event);
		return false;
	}
	WRITE_ONCE(trial, event);
	perf_event_release_kernel(event);
	if (!READ_ONCE(trial))
		return true;
	tv_source_fail(free_hook->source, "this kernel frees events without calling %s()",
		       free_hook->function);
	return false;
}

/* A free that went unseen would leave a dangling pointer, so that hook is first in and last out. */
static void stop_following(void)
{
	for (struct hook *hook = hooks + ARRAY_SIZE(hooks) - 1; hook > free_hook; hook--) {
		if (hook->source == TV_SOURCE_LOST_RECORDS)
			detach(hook);
	}
	tv_events_stop();
	detach(free_hook);
}

static int start_following(void)
{
	bool works;
	int ret;

	tv_source_declare(TV_SOURCE_LOST_RECORDS, "ftrace", attach_hook->function, tv_ftrace_poll);
	works = attach(free_hook) && sees_frees();
	for (struct hook *hook = attach_hook; works && hook < hooks + ARRAY_SIZE(hooks); hook++)
		works = hook->source != TV_SOURCE_LOST_RECORDS || attach(hook);
	ret = works ? tv_events_start() : 0;
	if (!works || ret)
		stop_following();
	return ret;
}

int tv_hooks_init(void)
{
	const int ret = start_following();

	for (struct hook *hook = hooks; !ret && hook < hooks + ARRAY_SIZE(hooks); hook++) {
		if (hook->source == TV_SOURCE_LOST_RECORDS)
			continue;
		tv_source_declare(hook->source, "ftrace", hook->function, tv_ftrace_poll);
		attach(hook);
	}
	return ret;
}

void tv_hooks_exit(void)
{
	for (struct hook *hook = hooks; hook < hooks + ARRAY_SIZE(hooks); hook++) {
		if (hook->source != TV_SOURCE_LOST_RECORDS)
			detach(hook);
	}
	stop_following();
}
