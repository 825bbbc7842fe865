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
#define tv_regs_arg(regs, n) ((regs)->gpr[3 + (n)])
/* There regs_return_value() takes the sign from CR0, as for a return to user space. */
#define tv_regs_result(regs) ((regs)->gpr[3])
#else
#define tv_regs_arg(regs, n) regs_get_kernel_argument(regs, n)
#define tv_regs_result(regs) regs_return_value(regs)
#endif

/* How a hook sends its function's call to another, and the register of a call's fifth argument. */
#if defined(CONFIG_MPROFILE_KERNEL) && !defined(CONFIG_PPC_FTRACE_OUT_OF_LINE)
#define TV_CAN_DIVERT 1
#define TV_FTRACE_DIVERT_FLAGS FTRACE_OPS_FL_SAVE_REGS
#define tv_clear_fifth_arg() asm volatile("li 7, 0" ::: "r7")
extern const char tv_call_with_own_toc[];
#define tv_ftrace_divert(fregs, to)                                                \
	do {                                                                       \
		ftrace_get_regs(fregs)->gpr[12] = (unsigned long)(to);             \
		ftrace_get_regs(fregs)->nip = (unsigned long)tv_call_with_own_toc; \
	} while (0)
#elif defined(CONFIG_X86_64) || defined(CONFIG_ARM64)
#define TV_CAN_DIVERT 1
#define TV_FTRACE_DIVERT_FLAGS TV_FTRACE_ARG_FLAGS
#ifdef CONFIG_X86_64
#define tv_clear_fifth_arg() asm volatile("movl $0, %%r8d" ::: "r8")
#else
#define tv_clear_fifth_arg() asm volatile("mov x4, xzr" ::: "x4")
#endif
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 2, 0) && defined(CONFIG_DYNAMIC_FTRACE_WITH_ARGS)
#define tv_ftrace_divert(fregs, to) ftrace_regs_set_instruction_pointer(fregs, (unsigned long)(to))
#else
#define tv_ftrace_divert(fregs, to) \
	instruction_pointer_set(ftrace_get_regs(fregs), (unsigned long)(to))
#endif
#else
#define TV_CAN_DIVERT 0
#define TV_FTRACE_DIVERT_FLAGS 0
#define tv_clear_fifth_arg() ((void)0)
#define tv_ftrace_divert(fregs, to) ((void)(to))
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
