/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The little that the shared headers need, under the kernel's names in every environment. */
#ifndef TRACEVET_TYPES_H
#define TRACEVET_TYPES_H

#include <linux/types.h>

#ifdef __KERNEL__
#include <linux/kernel.h>
#include <linux/string.h>
#else
#include <stddef.h>
#ifdef __bpf__
#include <stdbool.h>
#else
#include <string.h>
#include <strings.h>
#endif

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s8 s8;
typedef __s16 s16;
typedef __s32 s32;
typedef __s64 s64;

#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))
#define __printf(fmt, args) __attribute__((format(printf, fmt, args)))
#endif

/*
 * Defines a function that holds a large table. In user code the linker keeps one copy of it: a copy
 * for each file would be paged in, or relocated, at every start.
 */
#if defined(__KERNEL__) || defined(__bpf__)
#define TV_ONE_COPY(prototype) static inline prototype
#else
#define TV_ONE_COPY(prototype) \
	prototype;             \
	__attribute__((weak)) prototype
#endif

#endif
