/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Hooks on kernel functions that cannot be switched off, and that are safe to leave behind. */
#ifndef TV_FTRACE_H
#define TV_FTRACE_H

#include "compat.h"
#include "sources.h"

/* Runs in any context, NMI included, and must not sleep. */
typedef void tv_ftrace_call(struct ftrace_regs *fregs);

#ifdef CONFIG_DYNAMIC_FTRACE
/* Fails with -EINVAL if @function cannot be traced, and with -EBUSY if ftrace is switched off. */
struct ftrace_ops *tv_ftrace_attach(const char *function, tv_ftrace_call *call);
/* The same for a @call that may use tv_ftrace_divert(). A function can have only one such. */
struct ftrace_ops *tv_ftrace_attach_diverter(unsigned long function, tv_ftrace_call *call);
/* On return the call is not running, and will not run again. */
void tv_ftrace_detach(struct ftrace_ops *ops);

/* Whether a hook is attached, which keeps kernel.ftrace_enabled from being cleared. */
bool tv_ftrace_is_held_on(void);
/* Whether ftrace has found a fault and shut itself down, for good. May sleep. */
bool tv_ftrace_is_dead(void);
#else
static inline struct ftrace_ops *tv_ftrace_attach(const char *function, tv_ftrace_call *call)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static inline struct ftrace_ops *tv_ftrace_attach_diverter(unsigned long function,
							   tv_ftrace_call *call)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static inline void tv_ftrace_detach(struct ftrace_ops *ops)
{
}

static inline bool tv_ftrace_is_held_on(void)
{
	return false;
}

static inline bool tv_ftrace_is_dead(void)
{
	return false;
}
#endif

/* For tv_source_declare(). */
static inline void tv_ftrace_poll(struct tv_source_state *state)
{
	if (tv_ftrace_is_dead())
		strscpy(state->reason, TV_FTRACE_DEAD, sizeof(state->reason));
}

#endif
