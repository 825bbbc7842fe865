// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Only a helper's result tells of a drop, and ftrace offers a module no hook on a return. A
 * kretprobe is skipped inside another kprobe's handler, which is where kprobe programs run. So the
 * hook on a helper's entry diverts the call, as a live patch does, to a wrapper that makes it again:
 *
 *	program -> helper's entry -> wrapper -> helper's entry -> helper
 *	           (diverted)        (counts)   (let through)
 *
 * Where the helpers have no ftrace site, kretprobes stand in, and count what they skip as missed.
 */
#include <linux/bpf.h>
#include <linux/kallsyms.h>
#include <linux/kprobes.h>
#include <linux/slab.h>

#include "ftrace.h"
#include "reserves.h"

enum helper_id {
	OUTPUT,
	RESERVE,
	DYNPTR,
	NR_HELPERS
};

/* Every helper has this type, and these three leave the last argument unused. */
typedef u64 helper_call(u64, u64, u64, u64, u64);

static const char *const names[NR_HELPERS] = {
	[OUTPUT] = "bpf_ringbuf_output",
	[RESERVE] = "bpf_ringbuf_reserve",
	[DYNPTR] = "bpf_ringbuf_reserve_dynptr",
};

static helper_call *helpers[NR_HELPERS];
static struct ftrace_ops *hooks[NR_HELPERS];
static struct kretprobe probes[NR_HELPERS];
static bool is_diverted, is_probed, needs_kretprobes;
static int failure; /* of the last start */
static u64 missed_earlier; /* by kretprobes that have been taken off, or were found silent */

/* Bad flags fail a call too, and before it asks for room. Output has a result of its own for that. */
static bool is_drop(enum helper_id id, u64 third_arg, u64 result)
{
	if (id == OUTPUT)
		return result == (u64)-EAGAIN;
	return !third_arg && result == (id == RESERVE ? 0 : (u64)-EINVAL);
}

/* The fifth argument of a wrapper's own call. An interrupt may find it in the register. */
static u64 pass(void)
{
	return 0x7472616365766574ULL + interrupt_context_level();
}

static __always_inline u64 wrap(enum helper_id id, u64 map, u64 a2, u64 a3, u64 a4)
{
	const u64 result = helpers[id](map, a2, a3, a4, pass());

	/* The program's next call would otherwise find the pass in its place. */
	tv_clear_fifth_arg();
	if (is_drop(id, a3, result))
		tv_ringbuf_drop((const struct bpf_map *)map);
	return result;
}

static __always_inline void divert(struct ftrace_regs *fregs, helper_call *wrapper)
{
	if (tv_ftrace_arg(fregs, 4) != pass() &&
	    tv_ringbuf_is_watched((const struct bpf_map *)tv_ftrace_arg(fregs, 0)))
		tv_ftrace_divert(fregs, wrapper);
}

#define DIVERSION(name, id)                                                 \
	static u64 wrap_##name(u64 map, u64 a2, u64 a3, u64 a4, u64 unused) \
	{                                                                   \
		return wrap(id, map, a2, a3, a4);                           \
	}                                                                   \
	static void on_##name(struct ftrace_regs *fregs)                    \
	{                                                                   \
		divert(fregs, wrap_##name);                                 \
	}

DIVERSION(output, OUTPUT)
DIVERSION(reserve, RESERVE)
DIVERSION(dynptr, DYNPTR)

#if TV_CAN_DIVERT && defined(CONFIG_PPC64)
/* Calls r12 and restores the TOC pointer, which a caller within the kernel takes to be unchanged. */
asm(".pushsection .text\n"
    ".balign 4\n"
    "tv_call_with_own_toc:\n"
    "	mflr 0\n"
    "	std 0, 16(1)\n"
    "	stdu 1, -32(1)\n"
    "	std 2, 24(1)\n"
    "	mtctr 12\n"
    "	bctrl\n"
    "	ld 2, 24(1)\n"
    "	addi 1, 1, 32\n"
    "	ld 0, 16(1)\n"
    "	mtlr 0\n"
    "	blr\n"
    ".popsection\n");
#endif

/* Of all that a module may call, only kprobes looks a name up. Its address can lie past the start. */
static helper_call *find_helper(const char *name)
{
	struct kprobe kprobe = { .symbol_name = name, .flags = KPROBE_FLAG_DISABLED };
	char symbol[KSYM_SYMBOL_LEN];
	unsigned long address, offset;

	if (register_kprobe(&kprobe))
		return NULL;
	address = (unsigned long)kprobe.addr;
	unregister_kprobe(&kprobe);
	sprint_symbol(symbol, address);
	if (sscanf(strchrnul(symbol, '+'), "+%lx/", &offset) != 1)
		return NULL;
	return (helper_call *)(address - offset);
}

/* No task sleeps in a wrapper, so ftrace's wait for its callbacks covers those as well. */
static void stop_diverting(void)
{
	for (enum helper_id id = 0; id < NR_HELPERS; id++) {
		if (hooks[id])
			tv_ftrace_detach(hooks[id]);
		hooks[id] = NULL;
	}
}

/* Fails with -EINVAL if a helper has no ftrace site. */
static int start_diverting(void)
{
	static tv_ftrace_call *const calls[NR_HELPERS] = { on_output, on_reserve, on_dynptr };

	for (enum helper_id id = 0; id < NR_HELPERS; id++) {
		struct ftrace_ops *ops = ERR_PTR(-ENOENT);

		helpers[id] = helpers[id] ?: find_helper(names[id]);
		if (helpers[id])
			ops = tv_ftrace_attach_diverter((unsigned long)helpers[id], calls[id]);
		if (IS_ERR(ops)) {
			stop_diverting();
			return PTR_ERR(ops);
		}
		hooks[id] = ops;
	}
	return 0;
}

struct call {
	const struct bpf_map *map;
	u64 third_arg;
};

static int on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct call *call = (struct call *)instance->data;

	call->map = (const struct bpf_map *)tv_regs_arg(regs, 0);
	call->third_arg = tv_regs_arg(regs, 2);
	return !tv_ringbuf_is_watched(call->map);
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct call *call = (const struct call *)instance->data;
	const struct kretprobe *probe = get_kretprobe(instance);

	if (probe && is_drop(probe - probes, call->third_arg, tv_regs_result(regs)))
		tv_ringbuf_drop(call->map);
	return 0;
}

static int start_probing(void)
{
	struct kretprobe *all[NR_HELPERS];

	for (enum helper_id id = 0; id < NR_HELPERS; id++) {
		probes[id] = (struct kretprobe){
			.kp.symbol_name = names[id],
			.entry_handler = on_entry,
			.handler = on_return,
			.data_size = sizeof(struct call),
			/* Calls nest in interrupts, and may be preempted. */
			.maxactive = 64 + 8 * num_possible_cpus(),
		};
		all[id] = &probes[id];
	}
	return register_kretprobes(all, NR_HELPERS);
}

static u64 missed(void)
{
	u64 sum = missed_earlier;

	for (enum helper_id id = 0; is_probed && id < NR_HELPERS; id++)
		sum += READ_ONCE(probes[id].nmissed) + READ_ONCE(probes[id].kp.nmissed);
	return sum;
}

static void stop_probing(void)
{
	struct kretprobe *all[NR_HELPERS] = { &probes[OUTPUT], &probes[RESERVE], &probes[DYNPTR] };

	if (!is_probed)
		return;
	unregister_kretprobes(all, NR_HELPERS);
	missed_earlier = missed();
}

void tv_reserves_start(void)
{
	if (is_diverted || is_probed)
		return;
	failure = TV_CAN_DIVERT && !needs_kretprobes ? start_diverting() : -EINVAL;
	is_diverted = !failure;
	if (failure != -EINVAL)
		return;
	needs_kretprobes = true;
	failure = start_probing();
	is_probed = !failure;
}

void tv_reserves_stop(void)
{
	stop_diverting();
	stop_probing();
	is_diverted = false;
	is_probed = false;
}

void tv_reserves_read(struct tv_source_state *state)
{
	struct tv_source_state canary;

	state->missed = missed();
	if (failure)
		snprintf(state->reason, sizeof(state->reason), "probing %s() failed: %pe",
			 names[RESERVE], ERR_PTR(failure));
	if (!needs_kretprobes)
		return;
	state->method = "kretprobe";
	/* Whatever silences the kretprobe on perf_event_open() silences these. */
	tv_source_read(TV_SOURCE_OPEN, &canary);
	if (!canary.reason[0])
		return;
	strscpy(state->reason, canary.reason, sizeof(state->reason));
	missed_earlier++;
}
