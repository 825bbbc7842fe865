/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The bytes of a file or a pipe, by offset, in bounded memory. */
#ifndef TV_PERFDATA_INPUT_H
#define TV_PERFDATA_INPUT_H

#include <stdatomic.h>

#include "lib/base/error.h"

/* The most that a pipe can show at once. */
#define TV_INPUT_MAX_VIEW (32 << 20)

/*
 * Mapping a file is faster than reading it, but raises SIGBUS if the file shrinks. So only a program
 * that handles that signal maps files. It lends one of these, which describes the file that is open.
 */
struct tv_file_map {
	void *start;
	size_t size;
	atomic_bool faulted;
};

/* For that handler. If @address is in the file, all of it reads as zeros from now on. */
bool tv_file_map_absorb(struct tv_file_map *map, const void *address);

struct tv_input {
	const char *name;
	int fd;
	int error; /* errno of a read that failed */
	bool has_size; /* it is no pipe, so views can come in any order */
	u64 size;
	struct tv_file_map *map; /* if it is mapped */
	bool whole; /* all of it is in memory, so views last until it is closed */
	bool at_end; /* @end is the size */
	const u8 *window; /* holds the bytes from @start to @end */
	u64 start, end;
	u8 *buffer; /* the window of what is not whole */
	size_t capacity;
	u64 released;
};

/* Opens @path, or stdin for "-". @map may be NULL. */
int tv_input_open(struct tv_input *in, const char *path, struct tv_file_map *map,
		  struct tv_error *err);
void tv_input_borrow(struct tv_input *in, const char *name, const u8 *bytes, size_t size);

/* Fails if what the views showed was not the file: a read failed, or it shrank. */
int tv_input_close(struct tv_input *in, struct tv_error *err);

void tv_input_slide(struct tv_input *in, u64 offset, size_t size);

/*
 * Points @bytes at @offset and returns how many there are, which is less than @size only at the end.
 * Unless the input is whole, a view that needs more bytes ends the earlier ones. A pipe then forgets
 * all before @offset.
 */
static inline size_t tv_input_view(struct tv_input *in, u64 offset, size_t size, const u8 **bytes)
{
	if (offset < in->start || (!in->at_end && (offset > in->end || size > in->end - offset)))
		tv_input_slide(in, offset, size);
	*bytes = in->window;
	if (offset < in->start || offset > in->end)
		return 0;
	*bytes += offset - in->start;
	return in->end - offset;
}

/* Of a pipe, what has been read so far. */
static inline u64 tv_input_size(const struct tv_input *in)
{
	return in->has_size ? in->size : in->end;
}

/* Says that the reader has come to @offset, so that pages far behind it need not stay mapped. */
void tv_input_release(struct tv_input *in, u64 offset);

#endif
