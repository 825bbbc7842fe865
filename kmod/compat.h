/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Everything that differs between kernel versions. */
#ifndef TV_COMPAT_H
#define TV_COMPAT_H

#include <linux/ftrace.h>
#include <linux/hrtimer.h>
#include <linux/ptrace.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "tracevet needs Linux 6.1 or later"
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 2, 0) && defined(CONFIG_DYNAMIC_FTRACE_WITH_ARGS)
#define TV_FTRACE_ARG_FLAGS 0
#define tv_ftrace_arg(fregs, n) ftrace_regs_get_argument(fregs, n)
#elif defined(CONFIG_PPC64)
#define TV_FTRACE_ARG_FLAGS FTRACE_OPS_FL_SAVE_REGS
#define tv_ftrace_arg(fregs, n) (ftrace_get_regs(fregs)->gpr[3 + (n)])
#else
#define TV_FTRACE_ARG_FLAGS FTRACE_OPS_FL_SAVE_REGS
#define tv_ftrace_arg(fregs, n) regs_get_kernel_argument(ftrace_get_regs(fregs), n)
#endif

#ifdef CONFIG_PPC64
#define tv_kprobe_arg(regs, n) ((regs)->gpr[3 + (n)])
#else
#define tv_kprobe_arg(regs, n) regs_get_kernel_argument(regs, n)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
/* A macro, as some stable kernels have gained the function. */
#define hrtimer_setup(timer, callback, clock, mode) \
	do {                                        \
		hrtimer_init(timer, clock, mode);   \
		(timer)->function = (callback);     \
	} while (0)
#endif

#endif
