/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Reads perf.data front to back, so that a pipe serves as well as a file. The format is that of
 * Linux's tools/perf/Documentation/perf.data-file-format.txt:
 *
 *	file	header, events, records, features
 *	pipe	header, records (some of which are events and features)
 *	data.N	records; the "data" file of its --threads directory has the rest
 */
#ifndef TV_PERFDATA_PERFDATA_H
#define TV_PERFDATA_PERFDATA_H

#include "lib/base/cache.h"
#include "lib/perfdata/attrs.h"
#include "lib/perfdata/input.h"

/* The records that perf adds to the kernel's. */
enum {
	TV_RECORD_ATTR = 64,
	TV_RECORD_TRACING_DATA = 66,
	TV_RECORD_FINISHED_ROUND = 68,
	TV_RECORD_ID_INDEX = 69,
	TV_RECORD_AUXTRACE_INFO = 70,
	TV_RECORD_AUXTRACE = 71,
	TV_RECORD_AUXTRACE_ERROR = 72,
	TV_RECORD_STAT = 76,
	TV_RECORD_FEATURE = 80,
	TV_RECORD_COMPRESSED = 81,
	TV_RECORD_COMPRESSED2 = 83,
	TV_RECORD_SCHEDSTAT_CPU = 85,

	TV_RECORD_SIMPLEPERF = 32768, /* its own follow this one */
	TV_RECORD_SIMPLEPERF_EVENT_ID = 32774,
};

/* The types of Linux 7.3 and its perf, and of simpleperf. */
static inline bool tv_perf_type_is_known(u32 type)
{
	return type <= 22 || (type >= TV_RECORD_ATTR && type <= 86) ||
	       (type > TV_RECORD_SIMPLEPERF && type <= TV_RECORD_SIMPLEPERF + 10);
}

/* The first place at which a recording stops making sense. */
struct tv_perf_damage {
	char text[160]; /* empty if there is none */
	char part[32]; /* the data.N file, if it is in one */
	u64 offset;
};

/* What simpleperf says of its own work. */
struct tv_simpleperf {
	bool is_recorder;
	bool has_branch_lists; /* --decode-etm left these in place of the trace */
	u64 ring_lost; /* the same loss as in LOST records */
	u64 buffer_lost, cut_stacks; /* for lack of room in simpleperf's own buffer */
};

/* Strings are empty where the recording does not have them. */
struct tv_perf_info {
	char version[64], kernel[96], arch[32], cpu_text[128], cpu_id[64];
	bool is_pipe, is_directory, compressed, swapped;
	bool has_surplus; /* bytes follow the last that the header accounts for */
	char *command; /* the recorder's arguments as an argz vector, for free(); or NULL */
	size_t command_size;
	u64 nr_rings, last_sample_time; /* 0 if unknown */
	struct tv_simpleperf simpleperf;
	struct tv_perf_events events;
	struct tv_perf_damage damage;
};

struct tv_perf_record {
	struct tv_bytes bytes; /* from its header on, until the input is next used */
	u32 type;
	u16 misc;
	u64 offset; /* in the input; for a compressed record, that of its container */
	u64 payload_offset, payload_size; /* what follows it outside its own size */
};

struct tv_perf_reader {
	struct tv_input *in;
	struct tv_perf_info *info;
	const char *part;
	u64 last, next, end; /* offsets of two records, and of the end of all; ~0 if unknown */
	u64 extent; /* the end of the furthest section that is known */
	bool unfinished; /* the recorder never came back to the header */
	u64 features[4];
	struct tv_perf_inflater *inflater;
};

#define TV_PERF_MAGIC_SIZE 8

bool tv_perf_is_magic(const u8 bytes[static TV_PERF_MAGIC_SIZE]);

/* Reads the header of a file or a pipe into the zeroed @info. */
void tv_perf_begin(struct tv_perf_reader *reader, struct tv_input *in, struct tv_perf_info *info);
/* Begins the data.N file called @part. */
void tv_perf_begin_part(struct tv_perf_reader *reader, struct tv_input *in,
			struct tv_perf_info *info, const char *part);

/*
 * Returns 1 with the next record, 0 at the end or at damage, or -1. Compressed records are unpacked,
 * and those that describe the recording are taken into the info.
 */
int tv_perf_next(struct tv_perf_reader *reader, struct tv_perf_record *record,
		 struct tv_error *err);

/* Reads the features that follow the records, and frees the reader. */
void tv_perf_end(struct tv_perf_reader *reader);

#define TV_PERF_READ_AHEAD 4096

/* Each record's place depends on the one before, so the CPU cannot read ahead by itself. */
static inline void tv_perf_read_ahead(const u8 *record, u64 size)
{
	if (size > TV_PERF_READ_AHEAD)
		return;
	for (size_t at = 0; at < size; at += TV_CACHE_LINE)
		__builtin_prefetch(record + TV_PERF_READ_AHEAD + at);
}

/* The first damage stands. @part is the data.N file that has it, or "". */
void tv_perf_note_damage(struct tv_perf_damage *damage, const char *part, u64 offset,
			 const char *fmt, ...) __printf(4, 5);

/* header.c and records.c share these. The first takes an offset and a message, and ends the reading. */
#define tv_perf_damaged(reader, ...)                                                       \
	do {                                                                               \
		tv_perf_note_damage(&(reader)->info->damage, (reader)->part, __VA_ARGS__); \
		(reader)->next = (reader)->end;                                            \
	} while (0)

bool tv_perf_could_be_record(const u8 *header, bool swapped);

#endif
