// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/perfdata/input.h"

/* Small enough for what was just read to be in the cache when it is scanned. */
#define WINDOW_SIZE (128 << 10)
#define JUMP_SIZE 4096 /* after a jump, the next view may be somewhere else again */
#define PIPE_SIZE (1 << 20)

/* Threads may still be working this far behind the reader. If further, they fault pages in again. */
#define RELEASE_LAG (16 << 20)
#define RELEASE_STEP (4 << 20)

bool tv_file_map_absorb(struct tv_file_map *map, const void *address)
{
	if ((size_t)((const u8 *)address - (const u8 *)map->start) >= map->size)
		return false;
	map->faulted = true;
	return mmap(map->start, map->size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
		    0) != MAP_FAILED;
}

/* A file that cannot be mapped is read. */
static void map_file(struct tv_input *in, struct tv_file_map *map)
{
	void *start = mmap(NULL, in->size, PROT_READ, MAP_SHARED, in->fd, 0);

	if (start == MAP_FAILED)
		return;
	map->start = start;
	map->size = in->size;
	map->faulted = false;
	in->map = map;
	in->window = start;
	in->end = in->size;
	in->whole = in->at_end = true;
}

int tv_input_open(struct tv_input *in, const char *path, struct tv_file_map *map,
		  struct tv_error *err)
{
	const bool is_stdin = !strcmp(path, "-");
	struct stat st;

	*in = (struct tv_input){ .name = is_stdin ? "standard input" : path };
	in->fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) :
			    open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
	if (in->fd < 0)
		return tv_fail(err, "%s: %m", in->name);
	if (isatty(in->fd)) {
		close(in->fd);
		return tv_fail(err, "%s is a terminal, not a trace", in->name);
	}
	if (fstat(in->fd, &st) || !S_ISREG(st.st_mode) || !st.st_size ||
	    lseek(in->fd, 0, SEEK_CUR)) {
		fcntl(in->fd, F_SETPIPE_SZ, PIPE_SIZE);
		return 0;
	}
	in->has_size = true;
	in->size = st.st_size;
	if (map)
		map_file(in, map);
	return 0;
}

void tv_input_borrow(struct tv_input *in, const char *name, const u8 *bytes, size_t size)
{
	*in = (struct tv_input){ .name = name, .fd = -1, .window = bytes };
	in->has_size = in->whole = in->at_end = true;
	in->size = in->end = size;
}

int tv_input_close(struct tv_input *in, struct tv_error *err)
{
	struct stat st;
	bool shrank;

	if (in->fd < 0)
		return 0;
	shrank = in->has_size && !fstat(in->fd, &st) && (u64)st.st_size < in->size;
	if (in->map) {
		munmap(in->map->start, in->size);
		in->map->size = 0;
	}
	close(in->fd);
	free(in->buffer);
	if (shrank)
		return tv_fail_as(err, ESTALE, "%s shrank from %llu to %lld bytes during the scan",
				  in->name, in->size, (long long)st.st_size);
	if (in->error == ESTALE || (in->map && in->map->faulted))
		return tv_fail_as(err, ESTALE, "%s shrank during the scan, or its disk failed",
				  in->name);
	errno = in->error;
	return errno ? tv_fail(err, "%s: %m", in->name) : 0;
}

static void stop(struct tv_input *in, int error)
{
	in->error = error;
	in->at_end = true;
}

static void grow(struct tv_input *in, size_t capacity)
{
	u8 *buffer = realloc(in->buffer, capacity);

	if (!buffer) {
		stop(in, ENOMEM);
		return;
	}
	in->window = in->buffer = buffer;
	in->capacity = capacity;
}

/* What a file gains after it was opened is left out, as it is from a mapping. */
static ssize_t read_more(struct tv_input *in, u8 *to, size_t size)
{
	ssize_t got;

	if (!in->has_size)
		return read(in->fd, to, size);
	if (in->end == in->size)
		return 0;
	got = pread(in->fd, to, MIN(size, in->size - in->end), in->end);
	if (got)
		return got;
	errno = ESTALE;
	return -1;
}

void tv_input_slide(struct tv_input *in, u64 offset, size_t size)
{
	size_t step = MAX(size, WINDOW_SIZE);

	if (in->error || size > TV_INPUT_MAX_VIEW || (offset < in->start && !in->has_size))
		return;
	if (step > in->capacity)
		grow(in, step);
	if (in->has_size && !in->error && (offset < in->start || offset > in->end)) {
		in->start = in->end = MIN(offset, in->size);
		in->at_end = false;
		step = MAX(size, JUMP_SIZE);
	}
	while (!in->at_end && (in->end < offset || in->end - offset < size)) {
		const u64 start = MIN(offset, in->end);
		const size_t kept = in->end - start;
		ssize_t got;

		if (start > in->start)
			memmove(in->buffer, in->buffer + (start - in->start), kept);
		in->start = start;
		got = read_more(in, in->buffer + kept, step - kept);
		if (got > 0)
			in->end += got;
		else if (!got || errno != EINTR)
			stop(in, got ? errno : 0);
	}
}

void tv_input_release(struct tv_input *in, u64 offset)
{
	if (!in->map)
		return;
	if (in->map->faulted) /* there are only zeros left to read */
		in->end = 0;
	while (MIN(offset, in->end) > in->released + RELEASE_STEP + RELEASE_LAG) {
		madvise((u8 *)in->map->start + in->released, RELEASE_STEP, MADV_DONTNEED);
		in->released += RELEASE_STEP;
	}
}
