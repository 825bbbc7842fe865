/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Writes perf.data, as a file or a pipe and in either byte order. Stock perf reads the result. */
#ifndef TESTS_UNIT_PERF_MAKER_H
#define TESTS_UNIT_PERF_MAKER_H

#include <linux/perf_event.h>

#include "check.h"

#define MAKER_PT_PMU 8
#define MAKER_ID 77
#define MAKER_TID 1234
#define MAKER_TEXT_SIZE 32
#define MAKER_ATTR_SIZE 112
#define MAKER_DATA_OFFSET (104 + 8 + MAKER_ATTR_SIZE + 16)

/* Bits of an attr's flags. */
#define MAKER_FREQ (1ULL << 10)
#define MAKER_COMMAND (1ULL << 12 | 1ULL << 13) /* enable_on_exec and task */
#define MAKER_SAMPLE_ID_ALL (1ULL << 18)
#define MAKER_OVERWRITE (1ULL << 27)

struct perf_maker {
	bool is_pipe, big_endian;
	u64 config, rate, flags; /* of the event; a rate of 0 is 1 */
	const char *command; /* with | between its words */
	const char *record_stat; /* simpleperf's */

	FILE *out;
	char *bytes; /* for free(), once it is finished */
	size_t size;
	u64 time;
};

static inline void put(struct perf_maker *m, u64 value, unsigned int size)
{
	for (unsigned int i = 0; i < size; i++)
		putc_unlocked(value >> 8 * (m->big_endian ? size - 1 - i : i) & 0xff, m->out);
}

static inline void put_words(struct perf_maker *m, const u64 *words, size_t count)
{
	while (count--)
		put(m, *words++, 8);
}

#define PUT(m, ...) \
	put_words(m, (const u64[]){ __VA_ARGS__ }, sizeof((u64[]){ __VA_ARGS__ }) / sizeof(u64))

static inline void put_header(struct perf_maker *m, u32 type, u16 misc, u16 size)
{
	put(m, type, 4);
	put(m, misc, 2);
	put(m, size, 2);
}

static inline void put_attr(struct perf_maker *m, u32 pmu)
{
	const u64 sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
				PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_REGS_USER;
	u64 flags = 0;

	put(m, pmu, 4);
	put(m, MAKER_ATTR_SIZE, 4);
	for (unsigned int bit = 0; bit < 64; bit++)
		flags |= ((m->flags | MAKER_SAMPLE_ID_ALL) >> bit & 1)
			 << (m->big_endian ? 63 - bit : bit);
	PUT(m, m->config, m->rate ? m->rate : 1, sample_type, 0, flags);
	PUT(m, 0, 0, 0, 0, 0x181, 0, 0, 0); /* the registers are ax, sp and ip */
}

static inline void put_text(struct perf_maker *m, const char *text, size_t length)
{
	put(m, MAKER_TEXT_SIZE, 4);
	for (size_t i = 0; i < MAKER_TEXT_SIZE; i++)
		put(m, i < length ? text[i] : 0, 1);
}

static inline size_t count_words(const char *command)
{
	size_t count = 1;

	for (; *command; command++)
		count += *command == '|';
	return count;
}

/* Returns 0 for a feature that the recording does not have. */
static inline size_t feature_size(const struct perf_maker *m, unsigned int feature)
{
	if (feature == 11 && m->command)
		return 4 + count_words(m->command) * (4 + MAKER_TEXT_SIZE);
	if (feature == 129 && m->record_stat)
		return sizeof("record_stat") + strlen(m->record_stat) + 1;
	return feature == 3 || feature == 6 || feature == 9 ? 4 + MAKER_TEXT_SIZE : 0;
}

static inline void put_feature(struct perf_maker *m, unsigned int feature)
{
	const char *text = feature == 3 ? "host" : feature == 6 ? "x86_64" : "GenuineIntel,6,85,4";

	if (m->is_pipe) {
		put_header(m, 80, 0, 16 + feature_size(m, feature));
		PUT(m, feature);
	}
	if (feature == 129) {
		fprintf(m->out, "record_stat%c%s%c", 0, m->record_stat, 0);
	} else if (feature == 11 && m->command) {
		text = m->command;
		put(m, count_words(m->command), 4);
		do {
			put_text(m, text, strcspn(text, "|"));
			text += strcspn(text, "|");
		} while (*text++);
	} else {
		put_text(m, text, strlen(text));
	}
}

static inline void begin_perf(struct perf_maker *m, u32 pmu)
{
	m->out = open_memstream(&m->bytes, &m->size);
	m->time = 1 << 30;
	PUT(m, 0x32454c4946524550, m->is_pipe ? 16 : 104);
	if (m->is_pipe) {
		put_header(m, 64, 0, 8 + MAKER_ATTR_SIZE + 8);
		put_attr(m, pmu);
		PUT(m, MAKER_ID);
		return;
	}
	/* The features are the host name, the architecture, the CPU's id, and those asked for. */
	PUT(m, MAKER_ATTR_SIZE + 16, 112, MAKER_ATTR_SIZE + 16, MAKER_DATA_OFFSET, 0, 0, 0);
	PUT(m, 1 << 3 | 1 << 6 | 1 << 9 | !!m->command << 11, 0, !!m->record_stat << 1, 0,
	    MAKER_ID);
	put_attr(m, pmu);
	PUT(m, 104, 8);
}

static inline void put_origin(struct perf_maker *m, u32 cpu)
{
	put(m, MAKER_TID, 4);
	put(m, MAKER_TID, 4);
	PUT(m, m->time += 1000);
	put(m, cpu, 4);
	put(m, 0, 4);
}

static inline void put_sample(struct perf_maker *m, u32 cpu, u64 ip)
{
	put_header(m, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, 56);
	PUT(m, MAKER_ID, ip);
	put_origin(m, cpu);
	PUT(m, PERF_SAMPLE_REGS_ABI_NONE);
}

/* A record of the kernel's, with these u64 fields. */
#define PUT_RECORD(m, type, misc, cpu, ...)                                     \
	do {                                                                    \
		put_header(m, type, misc, 40 + sizeof((u64[]){ __VA_ARGS__ })); \
		PUT(m, __VA_ARGS__);                                            \
		put_origin(m, cpu);                                             \
		PUT(m, MAKER_ID);                                               \
	} while (0)

static inline void put_round(struct perf_maker *m)
{
	put_header(m, 68, 0, 8);
}

/* A TSC of n is n nanoseconds. */
static inline void put_auxtrace_info(struct perf_maker *m, u32 type, bool snapshot)
{
	put_header(m, 70, 0, 16 + 10 * 8);
	put(m, type, 4);
	put(m, 0, 4);
	if (type == 1)
		PUT(m, MAKER_PT_PMU, 0, 1, 0, 1, 1 << 10, 1 << 11, 0, snapshot, 1);
	else
		put_words(m, (const u64[10]){}, 10);
}

static inline void put_auxtrace(struct perf_maker *m, u32 cpu, u64 offset, const void *bytes,
				size_t size)
{
	put_header(m, 71, 0, 48);
	PUT(m, size + -size % 8, offset, 0);
	put(m, cpu, 4);
	put(m, MAKER_TID, 4);
	put(m, cpu, 4);
	put(m, 0, 4);
	fwrite(bytes, 1, size, m->out);
	put(m, 0, -size % 8);
}

/* An AUX record and its data. */
static inline void put_trace(struct perf_maker *m, u32 cpu, u64 offset, const void *bytes,
			     size_t size, u64 flags)
{
	PUT_RECORD(m, PERF_RECORD_AUX, 0, cpu, offset, size, flags);
	put_auxtrace(m, cpu, offset, bytes, size);
}

static inline void end_perf(struct perf_maker *m)
{
	const u64 data_end = ftell(m->out);
	u64 at = data_end + 16 * (3 + !!m->command + !!m->record_stat);
	long end;

	for (unsigned int feature = 0; feature < 256 && !m->is_pipe; feature++) {
		if (feature_size(m, feature))
			PUT(m, at, feature_size(m, feature));
		at += feature_size(m, feature);
	}
	for (unsigned int feature = 0; feature < 256; feature++) {
		if (feature_size(m, feature))
			put_feature(m, feature);
	}
	end = ftell(m->out);
	if (!m->is_pipe) {
		fseek(m->out, 48, SEEK_SET);
		PUT(m, data_end - MAKER_DATA_OFFSET);
		fseek(m->out, end, SEEK_SET);
	}
	check(!fclose(m->out));
}

#endif
