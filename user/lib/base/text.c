// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/text.h"

#define FIRST_READ 16384

/* PowerShell's ">" saves UTF-16. */
static int from_utf16(struct tv_text *text, size_t *size)
{
	size_t room = *size * 2;
	iconv_t cd = iconv_open("UTF-8", "UTF-16");
	char *utf8, *out, *in = text->data;
	int ret = -1;

	if (cd == (iconv_t)-1)
		return -1;
	out = utf8 = malloc(room + 1);
	if (utf8 && iconv(cd, &in, size, &out, &room) != (size_t)-1) {
		*size = out - utf8;
		free(text->data);
		text->data = utf8;
		ret = 0;
	} else {
		free(utf8);
	}
	iconv_close(cd);
	return ret;
}

/* Pastes from web pages carry no-break spaces, and those from terminal logs colour codes. */
static void undo_pasting(char *data)
{
	char *out = data + strcspn(data, "\xc2\033");

	for (const char *in = out; *in;) {
		const size_t parameters =
			in[0] == '\033' && in[1] == '[' ? 2 + strspn(in + 2, "0123456789;?") : 0;

		if (parameters && isalpha((u8)in[parameters])) {
			in += parameters + 1;
		} else if (in[0] == '\xc2' && in[1] == '\xa0') {
			*out++ = ' ';
			in += 2;
		} else {
			*out++ = *in++;
		}
	}
	*out = '\0';
}

/* Turns the @size bytes of text->data, which has room for one more, into a string. */
static int decode(struct tv_text *text, size_t size, struct tv_error *err)
{
	const bool utf16 = size >= 2 && (!memcmp(text->data, "\xff\xfe", 2) ||
					 !memcmp(text->data, "\xfe\xff", 2));

	if ((utf16 && from_utf16(text, &size)) || memchr(text->data, 0, size)) {
		tv_text_free(text);
		return tv_fail(err, "%s: not a text file", text->name);
	}
	text->data[size] = '\0';
	text->next = text->data + (strncmp(text->data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
	undo_pasting(text->next);
	return 0;
}

int tv_text_read(struct tv_text *text, int fd, const char *name, size_t limit, struct tv_error *err)
{
	size_t size = 0, room = 0, expected = 0;
	struct stat st;
	ssize_t got;

	*text = (struct tv_text){ .name = name };
	if (!fstat(fd, &st) && S_ISREG(st.st_mode))
		expected = st.st_size;
	do {
		if (size > limit || expected > limit) {
			tv_text_free(text);
			return tv_fail(err, "%s: larger than the limit of %zu KiB", name,
				       limit >> 10);
		}
		if (size == room) {
			char *more;

			room = room ? room * 2 : expected + FIRST_READ;
			more = realloc(text->data, room + 1);
			if (!more)
				goto fail;
			text->data = more;
		}
		got = read(fd, text->data + size, room - size);
		if (got < 0 && errno != EINTR)
			goto fail;
		size += got > 0 ? got : 0;
	} while (got);
	return decode(text, size, err);
fail:
	tv_error_set(err, "%s: %m", name);
	tv_text_free(text);
	return -1;
}

int tv_text_load(struct tv_text *text, const char *path, size_t limit, struct tv_error *err)
{
	int fd, ret;

	if (!strcmp(path, "-"))
		return tv_text_read(text, STDIN_FILENO, "stdin", limit, err);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return tv_fail(err, "%s: %m", path);
	ret = tv_text_read(text, fd, path, limit, err);
	close(fd);
	return ret;
}

int tv_text_copy(struct tv_text *text, const void *bytes, size_t size, const char *name,
		 struct tv_error *err)
{
	*text = (struct tv_text){ .name = name, .data = malloc(size + 1) };
	if (!text->data)
		return tv_fail(err, "%s: %m", name);
	memcpy(text->data, bytes, size);
	return decode(text, size, err);
}

void tv_text_free(struct tv_text *text)
{
	free(text->data);
	text->data = NULL;
	text->next = NULL;
}

char *tv_text_line(struct tv_text *text)
{
	char *line = text->next, *end;

	if (!*line)
		return NULL;
	text->line++;
	end = line + strcspn(line, "\r\n");
	text->next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : !!*end);
	while (end > line && (end[-1] == ' ' || end[-1] == '\t'))
		end--;
	*end = '\0';
	while (*line == ' ' || *line == '\t')
		line++;
	return line;
}

void tv_text_error(const struct tv_text *text, struct tv_error *err, const char *fmt, ...)
{
	struct tv_error cause;
	va_list args;

	va_start(args, fmt);
	tv_error_vset(&cause, fmt, args);
	va_end(args);
	tv_error_set(err, "%s:%u: %s", text->name, text->line, cause.text);
	err->number = cause.number;
}
