// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A stand-in for a tracing PMU, so that the real perf core makes AUX records in an emulator. While
 * an event runs, a timer writes a chunk of Intel PT packets, ends the transaction and begins
 * another. A chunk that does not fit is truncated, as in hardware, and in snapshot mode each record
 * has the size of the whole buffer, as Intel PT's do. Other faults and habits come on request.
 */
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/vmalloc.h>

#ifdef CONFIG_X86
#include <asm/apic.h>
#include <asm/nmi.h>
#endif

#include "compat.h"

#define CHUNK_SIZE 512
#define AUX_FLAG_UNFRAMED 0x100

static char *name = "intel_pt";
module_param(name, charp, 0444);
MODULE_PARM_DESC(name, "The PMU's name");

static bool nmi;
module_param(nmi, bool, 0644);
MODULE_PARM_DESC(nmi, "Write from an NMI, as Intel PT does (x86 only)");

static bool silent;
module_param(silent, bool, 0644);
MODULE_PARM_DESC(silent, "Write nothing, as Broadwell in VMX operation");

static bool truncates_twice, wraps, sink_busy;
module_param(truncates_twice, bool, 0644);
MODULE_PARM_DESC(truncates_twice, "Follow a truncated record with an empty one, as Intel PT can");
module_param(wraps, bool, 0644);
MODULE_PARM_DESC(wraps, "Flag each wake-up as a collision, as CoreSight's TRBE does");
module_param(sink_busy, bool, 0644);
MODULE_PARM_DESC(sink_busy, "Fail to start with an empty truncated record, as CoreSight does");

static bool warn;
module_param(warn, bool, 0444);
MODULE_PARM_DESC(warn, "Warn at load, to show that a warning fails a test run");

static unsigned int period_us = 2000, burst = 1;
module_param(period_us, uint, 0644);
MODULE_PARM_DESC(period_us, "Time between writes");
module_param(burst, uint, 0644);
MODULE_PARM_DESC(burst, "Chunks of 512 bytes in a write");

static unsigned int partial_every, collision_every, ovf_every, bad_every, lost_every;
module_param(partial_every, uint, 0644);
MODULE_PARM_DESC(partial_every, "Flag every Nth record as partial");
module_param(collision_every, uint, 0644);
MODULE_PARM_DESC(collision_every, "Flag every Nth record as collided");
module_param(ovf_every, uint, 0644);
MODULE_PARM_DESC(ovf_every, "Put an OVF packet in every Nth write");
module_param(bad_every, uint, 0644);
MODULE_PARM_DESC(bad_every, "Put a bad opcode in every Nth write");
module_param(lost_every, uint, 0644);
MODULE_PARM_DESC(lost_every, "Report three lost samples with every Nth write, as PEBS does");

static unsigned long log_lost_samples;
module_param(log_lost_samples, ulong, 0400);
MODULE_PARM_DESC(log_lost_samples, "For lost_every: the address of perf_log_lost_samples()");

static unsigned long log_throttle;
module_param(log_throttle, ulong, 0400);
MODULE_PARM_DESC(log_throttle, "The address of perf_log_throttle(), to call with every write");

static unsigned long kill_ftrace;
module_param(kill_ftrace, ulong, 0400);
MODULE_PARM_DESC(kill_ftrace, "The address of ftrace_kill(), to call at load");

struct buffer {
	u8 *bytes;
	size_t size;
};

struct tracer {
	struct perf_event *event;
	struct perf_output_handle handle;
	struct hrtimer timer;
	unsigned int nr_writes;
	bool nmi_wanted;
};

static DEFINE_PER_CPU(struct tracer, tracers);
static struct pmu pmu;

static bool due(const struct tracer *tracer, unsigned int every)
{
	return every && tracer->nr_writes % every == 0;
}

static void make_chunk(const struct tracer *tracer, u8 *chunk, bool first)
{
	/* CBR, MODE.Exec for 64 bits, PSBEND */
	static const u8 status[] = { 0x02, 0x03, 0x20, 0x00, 0x99, 0x01, 0x02, 0x23 };
	unsigned int at;

	for (at = 0; at < 16; at++)
		chunk[at] = at % 2 ? 0x82 : 0x02; /* PSB */
	memcpy(chunk + at, status, sizeof(status));
	for (at += sizeof(status); at < CHUNK_SIZE; at++)
		chunk[at] = 0x80 | (((at + tracer->nr_writes) << 1) & 0x7e); /* TNT */
	if (first && due(tracer, ovf_every))
		memcpy(chunk + 64, "\x02\xf3", 2);
	if (first && due(tracer, bad_every))
		memcpy(chunk + 128, "\x02\xff", 2);
}

/* Returns the size for the record. */
static unsigned long write_chunks(struct tracer *tracer)
{
	struct perf_output_handle *handle = &tracer->handle;
	const struct buffer *buffer = perf_get_aux(handle);
	const bool overwrite = !handle->size; /* a snapshot buffer has no end */
	const unsigned long wanted = READ_ONCE(burst) * CHUNK_SIZE;
	const unsigned long size = overwrite ? wanted : min(wanted, handle->size);
	u8 chunk[CHUNK_SIZE];

	for (unsigned long i = 0; i < size; i++) {
		if (i % CHUNK_SIZE == 0)
			make_chunk(tracer, chunk, !i);
		/* What is too short for a whole chunk is filled with PAD. */
		buffer->bytes[(handle->head + i) % buffer->size] =
			i < round_down(size, CHUNK_SIZE) ? chunk[i % CHUNK_SIZE] : 0;
	}
	if (overwrite)
		handle->head = (handle->head + size) % buffer->size;
	else if (size == handle->size)
		perf_aux_output_flag(handle, PERF_AUX_FLAG_TRUNCATED);
	return overwrite ? buffer->size : size;
}

/* Returns whether tracing can go on. */
static bool end_transaction(struct tracer *tracer)
{
	struct perf_output_handle *handle = &tracer->handle;
	unsigned long size = 0;
	bool truncated, twice;

	if (!handle->event)
		return false;
	if (READ_ONCE(sink_busy)) {
		perf_aux_output_flag(handle, PERF_AUX_FLAG_TRUNCATED);
	} else if (!READ_ONCE(silent)) {
		tracer->nr_writes++;
		size = write_chunks(tracer);
		if (due(tracer, partial_every))
			perf_aux_output_flag(handle, PERF_AUX_FLAG_PARTIAL);
		if (due(tracer, collision_every))
			perf_aux_output_flag(handle, PERF_AUX_FLAG_COLLISION);
		if (READ_ONCE(wraps))
			perf_aux_output_flag(handle, PERF_AUX_FLAG_COLLISION | AUX_FLAG_UNFRAMED);
		if (due(tracer, lost_every) && log_lost_samples)
			((void (*)(struct perf_event *, u64))log_lost_samples)(tracer->event, 3);
		if (log_throttle)
			((void (*)(struct perf_event *, int))log_throttle)(tracer->event, 0);
	}
	truncated = handle->aux_flags & PERF_AUX_FLAG_TRUNCATED;
	twice = truncated && size && READ_ONCE(truncates_twice);
	/* The last byte is held back, since no transaction begins in a full buffer. */
	perf_aux_output_end(handle, size - twice);
	if (twice && perf_aux_output_begin(handle, tracer->event)) {
		perf_aux_output_flag(handle, PERF_AUX_FLAG_TRUNCATED);
		perf_aux_output_end(handle, 0);
	}
	/*
	 * Linux 6.1 and 6.12 ask for the event to be disabled by storing the CPU's number, which on
	 * CPU 0 asks for nothing. With PREEMPT_RT the task then never runs again: each time that it
	 * is scheduled in, the full buffer wakes the irq_work thread, which preempts it.
	 */
	if (truncated)
		tracer->event->pending_disable = 1;
	return !truncated;
}

static void flush(struct tracer *tracer)
{
	if (end_transaction(tracer))
		perf_aux_output_begin(&tracer->handle, tracer->event);
}

#ifdef CONFIG_X86
static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	struct tracer *tracer = this_cpu_ptr(&tracers);

	if (!READ_ONCE(tracer->nmi_wanted))
		return NMI_DONE;
	flush(tracer);
	WRITE_ONCE(tracer->nmi_wanted, false);
	return NMI_HANDLED;
}

static void flush_in_nmi(struct tracer *tracer)
{
	WRITE_ONCE(tracer->nmi_wanted, true);
	apic->send_IPI_mask(cpumask_of(smp_processor_id()), NMI_VECTOR);
	while (READ_ONCE(tracer->nmi_wanted))
		cpu_relax();
}

#define register_nmi() register_nmi_handler(NMI_LOCAL, on_nmi, 0, KBUILD_MODNAME)
#define unregister_nmi() unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME)
#else
#define flush_in_nmi flush
#define register_nmi() 0
#define unregister_nmi() ((void)0)
#endif

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	struct tracer *tracer = container_of(timer, struct tracer, timer);

	if (READ_ONCE(nmi))
		flush_in_nmi(tracer);
	else
		flush(tracer);
	hrtimer_forward_now(timer, READ_ONCE(period_us) * NSEC_PER_USEC);
	return HRTIMER_RESTART;
}

static void start(struct perf_event *event, int flags)
{
	struct tracer *tracer = this_cpu_ptr(&tracers);

	if (tracer->handle.event)
		return;
	event->hw.state = 0;
	if (perf_aux_output_begin(&tracer->handle, event))
		hrtimer_start(&tracer->timer, READ_ONCE(period_us) * NSEC_PER_USEC,
			      HRTIMER_MODE_REL_PINNED_HARD);
}

static void stop(struct perf_event *event, int flags)
{
	struct tracer *tracer = this_cpu_ptr(&tracers);

	hrtimer_try_to_cancel(&tracer->timer);
	end_transaction(tracer);
	event->hw.state = PERF_HES_STOPPED;
}

static int add(struct perf_event *event, int flags)
{
	struct tracer *tracer = this_cpu_ptr(&tracers);

	if (tracer->event)
		return -EBUSY;
	tracer->event = event;
	event->hw.state = PERF_HES_STOPPED;
	if (flags & PERF_EF_START)
		start(event, 0);
	return 0;
}

static void del(struct perf_event *event, int flags)
{
	stop(event, PERF_EF_UPDATE);
	this_cpu_ptr(&tracers)->event = NULL;
}

static void read_nothing(struct perf_event *event)
{
}

static int event_init(struct perf_event *event)
{
	return event->attr.type == pmu.type ? 0 : -ENOENT;
}

static void *setup_aux(struct perf_event *event, void **addresses, int nr_pages, bool overwrite)
{
	struct page **pages = kcalloc(nr_pages, sizeof(*pages), GFP_KERNEL);
	struct buffer *buffer = kzalloc(sizeof(*buffer), GFP_KERNEL);
	void *bytes = NULL;

	if (pages && buffer) {
		for (int i = 0; i < nr_pages; i++)
			pages[i] = virt_to_page(addresses[i]);
		buffer->size = nr_pages * PAGE_SIZE;
		bytes = vmap(pages, nr_pages, VM_MAP, PAGE_KERNEL);
		buffer->bytes = bytes;
	}
	kfree(pages);
	if (bytes)
		return buffer;
	kfree(buffer);
	return NULL;
}

static void free_aux(void *aux)
{
	struct buffer *buffer = aux;

	vunmap(buffer->bytes);
	kfree(buffer);
}

/* The terms that stock perf sets by default. */
PMU_FORMAT_ATTR(pt, "config:0");
PMU_FORMAT_ATTR(tsc, "config:10");
PMU_FORMAT_ATTR(noretcomp, "config:11");
PMU_FORMAT_ATTR(branch, "config:13");

static struct attribute *formats[] = {
	&format_attr_pt.attr,
	&format_attr_tsc.attr,
	&format_attr_noretcomp.attr,
	&format_attr_branch.attr,
	NULL,
};

static const struct attribute_group format_group = { .name = "format", .attrs = formats };
static const struct attribute_group *groups[] = { &format_group, NULL };

static struct pmu pmu = {
	.module = THIS_MODULE,
	.attr_groups = groups,
	.task_ctx_nr = perf_sw_context,
	.capabilities = PERF_PMU_CAP_EXCLUSIVE | PERF_PMU_CAP_ITRACE,
	.event_init = event_init,
	.add = add,
	.del = del,
	.start = start,
	.stop = stop,
	.read = read_nothing,
	.setup_aux = setup_aux,
	.free_aux = free_aux,
};

static int __init testpmu_init(void)
{
	int cpu, ret;

	WARN_ON(warn);
	if (kill_ftrace)
		((void (*)(void))kill_ftrace)();
	for_each_possible_cpu(cpu)
		hrtimer_setup(&per_cpu(tracers, cpu).timer, on_timer, CLOCK_MONOTONIC,
			      HRTIMER_MODE_REL_PINNED_HARD);
	ret = register_nmi();
	if (ret)
		return ret;
	ret = perf_pmu_register(&pmu, name, -1);
	if (ret)
		unregister_nmi();
	return ret;
}

static void __exit testpmu_exit(void)
{
	perf_pmu_unregister(&pmu);
	unregister_nmi();
}

module_init(testpmu_init);
module_exit(testpmu_exit);

MODULE_DESCRIPTION("A tracing PMU for tests");
MODULE_LICENSE("Dual MIT/GPL");
