// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The programs and libraries that `tracevet run` looks into. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/job/contents.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const int fd = memfd_create("elf", 0);
	struct tv_contents contents;

	if (write(fd, data, size) != (ssize_t)size)
		abort();
	tv_contents_read(&contents, fd, "", TV_WANT_LIBIPT | TV_WANT_CUDART);
	for (size_t i = 0; i < contents.nr_calls; i++) {
		if (contents.calls[i].offset >= size ||
		    (i && contents.calls[i].offset <= contents.calls[i - 1].offset))
			abort();
	}
	tv_contents_free(&contents);
	close(fd);
	return 0;
}
