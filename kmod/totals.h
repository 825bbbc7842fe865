/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The host's counts: a ledger, and a tally of those that found it busy. */
#ifndef TV_TOTALS_H
#define TV_TOTALS_H

#include <tracevet/extract.h>

#include "account.h"

/* It also gives the ledger's cells their numbers and their keys. */
extern struct tv_tally tv_totals;

int tv_totals_init(void);
void tv_totals_exit(void);

/* Safe in any context. */
void tv_totals_add(const struct tv_account *account, struct tv_key key, u64 n);

/* Begins a roll call, and returns its number. Each live recorder answers with a counter of its own. */
u32 tv_totals_call_roll(void);
void tv_totals_answer(const struct tv_account *account, enum tv_domain domain, u32 code);

/* Returns NULL, or what is to be freed with kvfree(). May sleep. */
struct tv_extract *tv_totals_extract(enum tv_view view, u32 roll);

#endif
