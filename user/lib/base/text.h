/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A text file as people save or paste it, taken apart line by line. */
#ifndef TV_BASE_TEXT_H
#define TV_BASE_TEXT_H

#include "lib/base/error.h"

struct tv_text {
	const char *name; /* for messages */
	char *data;
	char *next; /* what tv_text_line() has not yet handed out */
	unsigned int line; /* the number of the line last handed out */
};

/*
 * Reads @path, or stdin for "-", and refuses more than @limit bytes or a NUL among them. A
 * byte-order mark is honoured and dropped, and so are colour codes.
 * If open() fails, errno says why.
 */
int tv_text_load(struct tv_text *text, const char *path, size_t limit, struct tv_error *err);
/* The same from where @fd stands. */
int tv_text_read(struct tv_text *text, int fd, const char *name, size_t limit,
		 struct tv_error *err);
/* The same from a copy of @bytes. */
int tv_text_copy(struct tv_text *text, const void *bytes, size_t size, const char *name,
		 struct tv_error *err);
void tv_text_free(struct tv_text *text);

/* Returns the next line without its ending (LF, CRLF or CR) or outer blanks, and NULL at the end. */
char *tv_text_line(struct tv_text *text);

void tv_text_error(const struct tv_text *text, struct tv_error *err, const char *fmt, ...)
	__printf(3, 4);

/* tv_fail() with "FILE:LINE: " before the message. */
#define tv_text_fail(text, err, ...) (tv_text_error(text, err, __VA_ARGS__), -1)

#endif
