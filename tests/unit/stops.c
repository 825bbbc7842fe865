// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Seeded: time off and on, as the rules count them, against a walk through each millisecond. */
#include <tracevet/stops.h>

#include "check.h"

#define ROUNDS 2000
#define STEPS 200

struct tv_rule_ctx {
	u64 *counts;
};

static void tv_rule_count(const struct tv_rule_ctx *ctx,
			  enum tv_domain domain __attribute__((unused)), u32 code, u64 n)
{
	ctx->counts[code] += n;
}

static u64 tv_rule_cmpxchg(u64 *word, u64 from, u64 to)
{
	const u64 found = *word;

	if (found == from)
		*word = to;
	return found;
}

/* Two inherited events share a ring. */
struct model {
	int stopped; /* which is off: 0, 1, ANYONE, or NOBODY */
	bool has_begun, was_truncated;
	u64 off, on, on_since_record;
};

enum {
	NOBODY = -1,
	ANYONE = 2,
};

static void model_resume(struct model *model, int who)
{
	if (model->stopped == who || model->stopped == ANYONE)
		model->stopped = NOBODY;
}

static void model_record(struct model *model, int who, u64 size, bool truncated)
{
	model->has_begun = true;
	model->was_truncated |= truncated;
	if (size && !truncated)
		model_resume(model, who);
	if (model->was_truncated) {
		model->on += model->on_since_record;
		model->on_since_record = 0;
	}
	if (truncated)
		model->stopped = who;
}

static void walk(u64 *seed)
{
	u64 counts[TV_NR_PERF_COUNTERS] = { 0 }, now = 1;
	const struct tv_rule_ctx ctx = { counts };
	struct model model = { .stopped = NOBODY };
	struct tv_stops stops = { 0 };
	static const char events[2];

	for (; now < STEPS; now++) {
		const int who = (int)random_below(seed, 2);
		const u64 action = random_below(seed, 20), size = random_below(seed, 3);

		if (action < 6) {
			tv_stops_record(&ctx, &stops, &events[who], size,
					action ? 0 : PERF_AUX_FLAG_TRUNCATED, now);
			model_record(&model, who, size, !action);
		} else if (action == 6) {
			tv_stops_resume(&ctx, &stops, &events[who], now);
			model_resume(&model, who);
		} else if (action == 7) {
			tv_stops_child_gone(&stops, &events[who]);
			model.stopped = model.stopped == who ? ANYONE : model.stopped;
		} else if (action < 11) {
			tv_stops_harvest(&ctx, &stops, now);
			check_eq(counts[TV_PERF_AUX_OFF_MS], model.off);
		}
		check_eq(counts[TV_PERF_AUX_ON_MS], model.on);
		model.off += model.stopped != NOBODY;
		model.on_since_record += model.has_begun && model.stopped == NOBODY;
	}
	tv_stops_harvest(&ctx, &stops, now);
	check_eq(counts[TV_PERF_AUX_OFF_MS], model.off);
}

int main(void)
{
	u64 seed = 1;

	for (int round = 0; round < ROUNDS; round++)
		walk(&seed);
	return 0;
}
