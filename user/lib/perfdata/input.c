// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/perfdata/input.h"

/* Small enough for what was just read to be in the cache when it is scanned. */
#define WINDOW_SIZE (128 << 10)
#define PIPE_SIZE (1 << 20)

/* Threads may still be working this far behind the reader. If further, they fault pages in again. */
#define RELEASE_LAG (16 << 20)
#define RELEASE_STEP (4 << 20)

static struct {
	void *start;
	size_t size;
	atomic_bool faulted;
} mapping;

/* Pages that a shrinking file or a failing disk took away read as zeros, on every thread. */
static void on_sigbus(int sig, siginfo_t *info, void *context __attribute__((unused)))
{
	mapping.faulted = true;
	if ((size_t)((u8 *)info->si_addr - (u8 *)mapping.start) >= mapping.size ||
	    mmap(mapping.start, mapping.size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
		 -1, 0) == MAP_FAILED) {
		signal(sig, SIG_DFL);
		raise(sig);
	}
}

static bool map_file(struct tv_input *in)
{
	const struct sigaction action = { .sa_sigaction = on_sigbus, .sa_flags = SA_SIGINFO };
	struct stat st;
	void *start;

	if (fstat(in->fd, &st) || !S_ISREG(st.st_mode) || lseek(in->fd, 0, SEEK_CUR))
		return false;
	start = mmap(NULL, st.st_size, PROT_READ, MAP_SHARED, in->fd, 0);
	if (start == MAP_FAILED)
		return false;
	mapping.start = start;
	mapping.size = st.st_size;
	mapping.faulted = false;
	sigaction(SIGBUS, &action, NULL);
	in->window = start;
	in->end = st.st_size;
	in->whole = in->at_end = true;
	return true;
}

int tv_input_open(struct tv_input *in, const char *path, struct tv_error *err)
{
	const bool is_stdin = !strcmp(path, "-");

	*in = (struct tv_input){ .name = is_stdin ? "standard input" : path };
	in->fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	if (in->fd < 0)
		return tv_fail(err, "%s: %m", in->name);
	if (isatty(in->fd)) {
		close(in->fd);
		return tv_fail(err, "%s is a terminal, not a trace", in->name);
	}
	if (!map_file(in))
		fcntl(in->fd, F_SETPIPE_SZ, PIPE_SIZE);
	return 0;
}

void tv_input_borrow(struct tv_input *in, const char *name, const u8 *bytes, size_t size)
{
	*in = (struct tv_input){
		.name = name, .fd = -1, .whole = true, .at_end = true, .window = bytes, .end = size
	};
}

int tv_input_close(struct tv_input *in, struct tv_error *err)
{
	struct stat st;
	bool shrank = false;

	if (in->fd < 0)
		return 0;
	if (in->whole) {
		shrank = !fstat(in->fd, &st) && (size_t)st.st_size < mapping.size;
		munmap(mapping.start, mapping.size);
	}
	close(in->fd);
	free(in->buffer);
	if (shrank)
		return tv_fail(err, "%s shrank from %zu to %lld bytes during the scan", in->name,
			       mapping.size, (long long)st.st_size);
	if (in->whole && mapping.faulted)
		return tv_fail(err, "%s shrank during the scan, or its disk failed", in->name);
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

void tv_input_slide(struct tv_input *in, u64 offset, size_t size)
{
	if (offset < in->start || size > TV_INPUT_MAX_VIEW)
		return;
	if (MAX(size, WINDOW_SIZE) > in->capacity)
		grow(in, MAX(size, WINDOW_SIZE));
	while (!in->at_end && (in->end < offset || in->end - offset < size)) {
		const u64 start = MIN(offset, in->end);
		const size_t kept = in->end - start;
		ssize_t got;

		if (start > in->start)
			memmove(in->buffer, in->buffer + (start - in->start), kept);
		in->start = start;
		got = read(in->fd, in->buffer + kept, MAX(size, WINDOW_SIZE) - kept);
		if (got > 0)
			in->end += got;
		else if (!got || errno != EINTR)
			stop(in, got ? errno : 0);
	}
}

void tv_input_release(struct tv_input *in, u64 offset)
{
	if (!in->whole || in->fd < 0)
		return;
	if (mapping.faulted) /* there are only zeros left to read */
		in->end = 0;
	while (MIN(offset, in->end) > in->released + RELEASE_STEP + RELEASE_LAG) {
		madvise((u8 *)mapping.start + in->released, RELEASE_STEP, MADV_DONTNEED);
		in->released += RELEASE_STEP;
	}
}
