// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Gathers CPUs one by one into core types. */
#include <stdlib.h>

#include "lib/cpu/reader.h"

#define FIRST_SLOTS 64

static int claim_slot(struct tv_cpus *cpus, u64 cpu, struct tv_error *err)
{
	struct tv_cpu_slot *slots;
	unsigned int nr = FIRST_SLOTS;

	if (cpu >= TV_MAX_CPUS)
		return tv_fail(err, "CPU %llu is past the limit of %d CPUs", cpu, TV_MAX_CPUS);
	if (tv_cpu_state(cpus, cpu) != TV_SLOT_ABSENT)
		return tv_fail(err, "CPU %llu is listed twice; keep one machine's dump only", cpu);
	if (cpu < cpus->nr_slots)
		return 0;

	while (nr <= cpu)
		nr *= 2;
	slots = reallocarray(cpus->slots, nr, sizeof(*slots));
	if (!slots)
		return tv_fail(err, "%m");
	memset(slots + cpus->nr_slots, 0, (nr - cpus->nr_slots) * sizeof(*slots));
	cpus->slots = slots;
	cpus->nr_slots = nr;
	return 0;
}

/* Returns the index of @id's core type, which is added if it is new. */
static int find_type(struct tv_cpus *cpus, const struct tv_cpu_id *id, struct tv_error *err)
{
	struct tv_core_type *types;

	for (unsigned int i = 0; i < cpus->nr_types; i++) {
		/* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): padding is zero */
		if (!memcmp(&cpus->types[i].id, id, sizeof(*id)))
			return i;
	}
	if (cpus->nr_types && cpus->types[0].id.arch != id->arch)
		return tv_fail(err, "CPUs of two architectures; keep one machine's dump only");
	if (cpus->nr_types == TV_MAX_CORE_TYPES)
		return tv_fail(err, "more than %d core types", TV_MAX_CORE_TYPES);

	types = reallocarray(cpus->types, cpus->nr_types + 1, sizeof(*types));
	if (!types)
		return tv_fail(err, "%m");
	cpus->types = types;
	memset(&types[cpus->nr_types], 0, sizeof(*types));
	memcpy(&types[cpus->nr_types].id, id, sizeof(*id));
	return cpus->nr_types++;
}

int tv_cpus_add(struct tv_cpus *cpus, u64 cpu, const struct tv_cpu_id *id, u32 microcode,
		struct tv_error *err)
{
	const int type = claim_slot(cpus, cpu, err) ? -1 : find_type(cpus, id, err);

	if (type < 0)
		return -1;
	cpus->slots[cpu] = (struct tv_cpu_slot){ TV_SLOT_FIRST_TYPE + type, microcode };
	return 0;
}

int tv_cpus_add_unknown(struct tv_cpus *cpus, u64 cpu, enum tv_slot_state state,
			struct tv_error *err)
{
	if (claim_slot(cpus, cpu, err))
		return -1;
	cpus->slots[cpu].state = state;
	return 0;
}

/* Writes "0-3,8" as snprintf() does, and returns its length. */
static size_t format_list(char *buf, size_t size, const struct tv_cpus *cpus, u32 state)
{
	size_t len = 0;

	for (unsigned int cpu = 0; cpu < cpus->nr_slots; cpu++) {
		const unsigned int first = cpu;

		if (cpus->slots[cpu].state != state)
			continue;
		while (tv_cpu_state(cpus, cpu + 1) == state)
			cpu++;
		len += snprintf(buf ? buf + len : NULL, buf ? size - len : 0,
				cpu > first ? "%s%u-%u" : "%s%u", len ? "," : "", first, cpu);
	}
	return len;
}

static int make_list(char **list, const struct tv_cpus *cpus, u32 state, struct tv_error *err)
{
	const size_t size = format_list(NULL, 0, cpus, state) + 1;

	*list = calloc(size, 1);
	if (!*list)
		return tv_fail(err, "%m");
	format_list(*list, size, cpus, state);
	return 0;
}

static void count_cpu(struct tv_core_type *type, u32 microcode)
{
	type->count++;
	if (!microcode)
		return;
	type->mixed_microcode |= type->microcode && type->microcode != microcode;
	if (!type->microcode || microcode < type->microcode)
		type->microcode = microcode;
}

int tv_cpus_finish(struct tv_cpus *cpus, struct tv_error *err)
{
	if (!cpus->nr_types)
		return tv_fail(err, "no CPU is described");
	for (unsigned int cpu = 0; cpu < cpus->nr_slots; cpu++) {
		const struct tv_cpu_slot *slot = &cpus->slots[cpu];

		if (slot->state >= TV_SLOT_FIRST_TYPE)
			count_cpu(&cpus->types[slot->state - TV_SLOT_FIRST_TYPE], slot->microcode);
	}
	for (unsigned int i = 0; i < cpus->nr_types; i++) {
		if (make_list(&cpus->types[i].cpus, cpus, TV_SLOT_FIRST_TYPE + i, err))
			return -1;
	}
	if (make_list(&cpus->offline, cpus, TV_SLOT_OFFLINE, err))
		return -1;
	return make_list(&cpus->unread, cpus, TV_SLOT_UNREAD, err);
}

void tv_cpus_free(struct tv_cpus *cpus)
{
	for (unsigned int i = 0; i < cpus->nr_types; i++)
		free(cpus->types[i].cpus);
	free(cpus->types);
	free(cpus->offline);
	free(cpus->unread);
	free(cpus->slots);
	*cpus = (struct tv_cpus){};
}
