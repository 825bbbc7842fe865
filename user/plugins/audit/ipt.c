// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A wrapper keeps no state across the call, so a callback may throw, longjmp() or switch fibres.
 * libipt calls its own exports too; those calls are told apart by where they return to.
 */
#include "plugins/audit/ipt.h"
#include "plugins/audit/object.h"

/* From <intel-pt.h>, which exists on x86 only. Packets and events both begin with their type. */
#define PTE_EOS 7
#define PPT_OVF 20
#define PTEV_OVERFLOW 6

/* Each wrapped call takes at most three arguments, all integers or pointers. */
typedef int decoder_call(void *decoder, void *result, size_t size);

/* A process can hold several copies of libipt, and a wrapper has to know which one it stands for. */
static struct libipt {
	const struct link_map
		*map; /* NULL once closed, though other threads run on during exit() */
	const char *start, *end; /* of its code, which lies below the dynamic section */
	decoder_call *calls[TV_IPT_NR_CALLS];
} copies[4];

static struct tv_ipt_counts *counts;

/* The linker's names for the ends of this shim's code. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

/* A tail call within libipt returns to the outer wrapper. */
static bool is_nested(const struct libipt *libipt, const char *caller)
{
	return (caller >= libipt->start && caller < libipt->end) ||
	       (caller >= __ehdr_start && caller < __etext);
}

static __attribute__((cold, noinline)) void
count(const struct libipt *libipt, enum tv_ipt_call call, int status, const void *caller)
{
	const u32 last = ARRAY_SIZE(counts->errors) - 1, code = -(u32)status;

	if (!counts || status == -PTE_EOS || is_nested(libipt, caller))
		return;
	__atomic_fetch_add(status < 0 ? &counts[call].errors[code < last ? code : last] :
					&counts[call].overflows,
			   1, __ATOMIC_RELAXED);
}

static inline bool is_overflow(enum tv_ipt_yield yield, const int *type, size_t size)
{
	return yield != TV_IPT_NOTHING && size >= sizeof(*type) &&
	       *type == (yield == TV_IPT_PACKET ? PPT_OVF : PTEV_OVERFLOW);
}

#define DEFINE_WRAPPER(call, yield, copy)                                                         \
	static int call##_##copy(void *decoder, void *result, size_t size)                        \
	{                                                                                         \
		const int status = copies[copy].calls[TV_IPT_##call](decoder, result, size);      \
                                                                                                  \
		if (status < 0 || is_overflow(TV_IPT_##yield, result, size))                      \
			count(&copies[copy], TV_IPT_##call, status, __builtin_return_address(0)); \
		return status;                                                                    \
	}
#define NAME_WRAPPER(call, yield, copy) call##_##copy,

TV_IPT_CALLS(DEFINE_WRAPPER, 0)
TV_IPT_CALLS(DEFINE_WRAPPER, 1)
TV_IPT_CALLS(DEFINE_WRAPPER, 2)
TV_IPT_CALLS(DEFINE_WRAPPER, 3)

static decoder_call *const wrappers[ARRAY_SIZE(copies)][TV_IPT_NR_CALLS] = {
	{ TV_IPT_CALLS(NAME_WRAPPER, 0) },
	{ TV_IPT_CALLS(NAME_WRAPPER, 1) },
	{ TV_IPT_CALLS(NAME_WRAPPER, 2) },
	{ TV_IPT_CALLS(NAME_WRAPPER, 3) },
};

static struct libipt *find_copy(const struct link_map *map)
{
	for (size_t i = 0; i < ARRAY_SIZE(copies); i++) {
		if (copies[i].map == map)
			return &copies[i];
	}
	return NULL;
}

bool ipt_wrap(const struct link_map *map)
{
	struct libipt *libipt = find_copy(NULL);

	if (!libipt || strncmp(object_soname(map), TV_LIBIPT_SONAME, strlen(TV_LIBIPT_SONAME)) != 0)
		return false;
	libipt->start = (const char *)map->l_addr;
	libipt->end = (const char *)map->l_ld;
	for (enum tv_ipt_call call = 0; call < TV_IPT_NR_CALLS; call++) {
		const char *name = tv_ipt_call_name(call);

		libipt->calls[call] = object_function(map, name);
		if (!libipt->calls[call])
			continue;
		libipt->map = map;
		if (!object_redirect(map, name, wrappers[libipt - copies][call]))
			return false;
	}
	return libipt->map;
}

void ipt_forget(const struct link_map *map)
{
	struct libipt *libipt = find_copy(map);

	if (libipt)
		libipt->map = NULL;
}

void ipt_count_into(struct tv_ipt_counts *shared)
{
	counts = shared;
}
