// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * An NMI cannot wait for the code it interrupted to finish copying a name. So a slot is claimed and
 * matched by a keyed 64-bit hash alone, and only readers of the text wait for it.
 */
#include <linux/atomic.h>
#include <linux/preempt.h>
#include <linux/processor.h>
#include <linux/random.h>
#include <linux/siphash.h>

#include "names.h"

#define MAX_PMUS 64
#define MAX_NAMES 256

struct slot {
	u64 hash; /* 0 while free */
	bool ready;
	char text[TV_PMU_SIZE];
};

struct tv_names {
	const char *label;
	unsigned int limit;
	atomic_t used;
	struct slot *slots; /* twice the limit, so a search always ends */
};

static struct slot pmu_slots[2 * MAX_PMUS], instance_slots[2 * MAX_NAMES], map_slots[2 * MAX_NAMES];
static siphash_key_t secret;

static struct tv_names all_names[TV_NR_DOMAINS] = {
	[TV_DOMAIN_PERF] = { "pmu", MAX_PMUS, .slots = pmu_slots },
	[TV_DOMAIN_FTRACE] = { "instance", MAX_NAMES, .slots = instance_slots },
	[TV_DOMAIN_BPF] = { "map", MAX_NAMES, .slots = map_slots },
};

void tv_names_init(void)
{
	get_random_bytes(&secret, sizeof(secret));
}

/* Returns the hash that @slot has afterwards: 0 if the limit is reached. */
static u64 claim(struct tv_names *names, struct slot *slot, u64 hash, const char *name, size_t len)
{
	u64 winner;

	if (!atomic_add_unless(&names->used, 1, names->limit))
		return READ_ONCE(slot->hash);

	preempt_disable();
	winner = cmpxchg64(&slot->hash, 0, hash);
	if (winner) {
		atomic_dec(&names->used);
	} else {
		memcpy(slot->text, name, len);
		/* Pairs with tv_name_text(). */
		smp_store_release(&slot->ready, true);
	}
	preempt_enable();
	return winner ?: hash;
}

u16 tv_name_id(enum tv_domain domain, const char *name)
{
	struct tv_names *names = &all_names[domain];
	const size_t len = strnlen(name, TV_PMU_SIZE - 1);
	const u64 hash = siphash(name, len, &secret) | BIT_ULL(63);
	const unsigned int size = 2 * names->limit;

	if (!len || !strcmp(name, TV_OTHER))
		return TV_ID_OTHER;
	for (unsigned int i = hash % size;; i = (i + 1) % size) {
		struct slot *slot = &names->slots[i];
		const u64 found = READ_ONCE(slot->hash) ?: claim(names, slot, hash, name, len);

		if (found == hash)
			return i + 1;
		if (!found)
			return TV_ID_OTHER;
	}
}

const char *tv_names_label(enum tv_domain domain)
{
	return all_names[domain].label;
}

const char *tv_name_text(enum tv_domain domain, u16 id)
{
	const struct tv_names *names = &all_names[domain];

	if (id == TV_ID_OTHER)
		return TV_OTHER;
	/* Pairs with claim(), which cannot be preempted. */
	while (!smp_load_acquire(&names->slots[id - 1].ready))
		cpu_relax();
	return names->slots[id - 1].text;
}
