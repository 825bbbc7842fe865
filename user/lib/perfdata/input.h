/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The bytes of a file or a pipe, by offset, in bounded memory. */
#ifndef TV_PERFDATA_INPUT_H
#define TV_PERFDATA_INPUT_H

#include "lib/base/error.h"

/* The most that a pipe can show at once. */
#define TV_INPUT_MAX_VIEW (32 << 20)

struct tv_input {
	const char *name;
	int fd;
	int error; /* errno of a read that failed */
	bool whole; /* all of it is in memory, so views last until it is closed */
	bool at_end; /* @end is the size */
	const u8 *window; /* holds the bytes from @start to @end */
	u64 start, end;
	u8 *buffer; /* the window of what is not whole */
	size_t capacity;
	u64 released;
};

/* Opens @path, or stdin for "-". One file can be open at a time, since SIGBUS has one handler. */
int tv_input_open(struct tv_input *in, const char *path, struct tv_error *err);
void tv_input_borrow(struct tv_input *in, const char *name, const u8 *bytes, size_t size);

/* Fails if what the views showed was not the file: a read failed, or it shrank. */
int tv_input_close(struct tv_input *in, struct tv_error *err);

void tv_input_slide(struct tv_input *in, u64 offset, size_t size);

/*
 * Points @bytes at @offset and returns how many there are, which is less than @size only at the end.
 * On a pipe, a view that needs more bytes ends the earlier ones and forgets all before @offset.
 */
static inline size_t tv_input_view(struct tv_input *in, u64 offset, size_t size, const u8 **bytes)
{
	if (!in->at_end && (offset > in->end || size > in->end - offset))
		tv_input_slide(in, offset, size);
	*bytes = in->window;
	if (offset < in->start || offset > in->end)
		return 0;
	*bytes += offset - in->start;
	return in->end - offset;
}

/* Says that the reader has come to @offset, so that pages far behind it need not stay mapped. */
void tv_input_release(struct tv_input *in, u64 offset);

#endif
