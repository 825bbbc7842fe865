// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * contents FAKE_CUDART	checks what is found in it, then reads damaged copies
 * contents --list FILE	prints the CUDA calls that would be probed
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "check.h"
#include "lib/job/contents.h"
#include "lib/job/elf.h"

#define WANT_ALL (TV_WANT_LIBIPT | TV_WANT_CUDART)

static int file_of(const void *bytes, size_t size)
{
	const int fd = memfd_create("elf", 0);

	check(write(fd, bytes, size) == (ssize_t)size);
	return fd;
}

static void list_calls(int fd)
{
	struct tv_contents contents;

	tv_contents_read(&contents, fd, "", WANT_ALL);
	check_eq(contents.cudart, TV_CUDART_PROBEABLE);
	for (size_t i = 0; i < contents.nr_calls; i++)
		puts(contents.calls[i].name);
	tv_contents_free(&contents);
}

static void test_whole(int fd)
{
	struct tv_contents contents;

	tv_contents_read(&contents, fd, "renamed.so", WANT_ALL);
	check_eq(contents.cudart, TV_CUDART_PROBEABLE);
	check_eq(contents.libipt, TV_LIBIPT_NONE);
	check_eq(contents.nr_calls, 6);
	tv_contents_free(&contents);
}

/* The tables are at the two ends of the file, so that is where the damage goes. */
static void test_damaged(int fd)
{
	static u8 bytes[1 << 20];
	u64 seed = 5;

	for (int round = 0; round < 2000; round++) {
		const size_t size = pread(fd, bytes, sizeof(bytes), 0);
		struct tv_contents contents;
		int damaged;

		for (int i = 0; i < 16; i++) {
			const size_t at = random_below(&seed, 4096);

			bytes[i ? size - 1 - at : at] = random_next(&seed);
		}
		damaged = file_of(bytes, size - (round % 8 ? 0 : random_below(&seed, size)));
		tv_contents_read(&contents, damaged, "libcudart.so", WANT_ALL);
		for (size_t i = 0; i < contents.nr_calls; i++)
			check(contents.calls[i].offset < size);
		tv_contents_free(&contents);
		close(damaged);
	}
}

/* With no sections the whole file is searched, 64 KiB at a time. */
static void test_string_across_chunks(void)
{
	for (size_t at = (64 << 10) - 10; at < (64 << 10) + 2; at++) {
		static char bytes[128 << 10];
		struct tv_elf elf;

		memset(bytes, 0, sizeof(bytes));
		memcpy(bytes, ELFMAG "\2\1", SELFMAG + 3);
		memcpy(bytes + at, "needle", sizeof("needle"));
		check(tv_elf_open(&elf, file_of(bytes, at + sizeof("needle"))));
		check(tv_elf_has_string(&elf, "needle", 6));
		check(!tv_elf_has_string(&elf, "needle", 5));
		tv_elf_close(&elf);
		close(elf.fd);
	}
}

int main(int argc, char **argv)
{
	const int fd = open(argv[argc - 1], O_RDONLY);

	check(fd >= 0);
	if (argc > 2) {
		list_calls(fd);
		return 0;
	}
	test_whole(fd);
	test_damaged(fd);
	test_string_across_chunks();
	return 0;
}
