// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The probes of the ftrace domain. The tracer cannot trace itself, so they are kprobes. Each is on
 * a function that sleeps, which never starts inside another kprobe's handler, so they are exact for
 * as long as kprobes are switched on. None is on the path of an event.
 */
#include <linux/kprobes.h>
#include <linux/uaccess.h>

#include "ftrace.h"
#include "instances.h"
#include "overruns.h"

/* Calls of one function in flight at once, as when a recorder's threads all open their files. */
#define MAX_ACTIVE (64 + 4 * (int)nr_cpu_ids)

static struct ftrace_ops *switch_guard;
static atomic_t canary_hits;
static bool attached;

static const void **kept_by(struct kretprobe_instance *call)
{
	return (const void **)call->data;
}

/* ring_buffer_reset(buffer) and its kin. A handler that returns 1 is not told of the return. */
static int before_clear(struct kretprobe_instance *call, struct pt_regs *regs)
{
	*kept_by(call) = (const void *)tv_regs_arg(regs, 0);
	return !tv_buffer_begin_clear(*kept_by(call));
}

static int after_clear(struct kretprobe_instance *call, struct pt_regs *regs)
{
	tv_buffer_end_clear(*kept_by(call));
	return 0;
}

/* open(inode, file) */
static int before_open(struct kretprobe_instance *call, struct pt_regs *regs)
{
	*kept_by(call) = (const void *)tv_regs_arg(regs, 1);
	return 0;
}

static int after_open(struct kretprobe_instance *call, struct pt_regs *regs)
{
	if (!(int)regs_return_value(regs))
		tv_reader_open(*kept_by(call));
	return 0;
}

/* release(inode, file) */
static int on_close(struct kprobe *kprobe, struct pt_regs *regs)
{
	tv_reader_close((const struct file *)tv_regs_arg(regs, 1));
	return 0;
}

/* event_trace_del_tracer(instance) */
static int on_remove(struct kprobe *kprobe, struct pt_regs *regs)
{
	tv_instance_remove((const struct trace_array *)tv_regs_arg(regs, 0));
	return 0;
}

/* No exported state tells whether kprobes are switched off, so see whether this one still fires. */
static noinline notrace void tv_overruns_canary(void)
{
	barrier();
}

static int on_canary(struct kprobe *kprobe, struct pt_regs *regs)
{
	atomic_inc(&canary_hits);
	return 0;
}

/* write_enabled_file_bool(file, user_buffer, ...): they may be on again by the next reading. */
static void on_kprobes_switch(struct ftrace_regs *fregs)
{
	char first = 0;

	copy_from_user_nofault(&first, (const void __user *)tv_ftrace_arg(fregs, 1), 1);
	if (first != '1')
		tv_source_miss(TV_SOURCE_FTRACE);
}

#define BEFORE(function, call) \
	(&(struct kprobe){ .symbol_name = (function), .pre_handler = (call) })
#define AROUND(function, what)                                \
	(&(struct kretprobe){ .kp.symbol_name = (function),   \
			      .entry_handler = before_##what, \
			      .handler = after_##what,        \
			      .data_size = sizeof(void *) })

/* These go in first and come out last, so that the end of all that is followed is seen. */
static struct kprobe *ends[] = {
	BEFORE("event_trace_del_tracer", on_remove),
	BEFORE("tracing_release_pipe", on_close),
	BEFORE("tracing_buffers_release", on_close),
	BEFORE(KBUILD_MODNAME ":tv_overruns_canary", on_canary),
};

static struct kretprobe *calls[] = {
	AROUND("ring_buffer_reset", clear),
	AROUND("ring_buffer_reset_cpu", clear),
	AROUND("ring_buffer_reset_online_cpus", clear),
	AROUND("tracing_open_pipe", open),
	AROUND("tracing_buffers_open", open),
};

static bool canary_sings(void)
{
	const int hits = atomic_read(&canary_hits);

	tv_overruns_canary();
	return atomic_read(&canary_hits) != hits;
}

static void poll_probes(struct tv_source_state *state)
{
	if (!canary_sings())
		strscpy(state->reason, "kprobes are switched off in debugfs (kprobes/enabled)",
			sizeof(state->reason));
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		state->missed += READ_ONCE(calls[i]->nmissed) + READ_ONCE(calls[i]->kp.nmissed);
}

static int register_probes(void)
{
	int ret = register_kprobes(ends, ARRAY_SIZE(ends));

	if (ret)
		return ret;
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		calls[i]->maxactive = MAX_ACTIVE;
	ret = register_kretprobes(calls, ARRAY_SIZE(calls));
	if (ret)
		unregister_kprobes(ends, ARRAY_SIZE(ends));
	return ret;
}

void tv_overruns_init(void)
{
	const char *reason = tv_instances_init();
	int ret;

	tv_source_declare(TV_SOURCE_FTRACE, "kretprobe", "ring_buffer_reset", poll_probes);
	if (reason) {
		tv_source_fail(TV_SOURCE_FTRACE, "%s", reason);
		return;
	}
	ret = register_probes();
	if (ret) {
		tv_instances_exit();
		tv_source_fail(TV_SOURCE_FTRACE, "probing the tracer failed: %pe", ERR_PTR(ret));
		return;
	}
	switch_guard = tv_ftrace_attach("write_enabled_file_bool", on_kprobes_switch);
	if (!canary_sings())
		tv_source_miss(TV_SOURCE_FTRACE);
	tv_instances_start();
	attached = true;
}

void tv_overruns_exit(void)
{
	if (!attached)
		return;
	if (!IS_ERR(switch_guard))
		tv_ftrace_detach(switch_guard);
	unregister_kretprobes(calls, ARRAY_SIZE(calls));
	unregister_kprobes(ends, ARRAY_SIZE(ends));
	tv_instances_exit();
}

void tv_overruns_harvest(void)
{
	if (attached)
		tv_instances_harvest();
}

void tv_overruns_answer_roll(void)
{
	if (attached)
		tv_readers_answer_roll();
}

void tv_overruns_adopt(const struct file *file, const struct task_struct *holder)
{
	if (attached)
		tv_reader_adopt(file, holder);
}
