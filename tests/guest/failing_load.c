// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Loads tracevet.ko again and again, with the first allocation failing, then the second, and so on
 * until a load needs no more than have been tried. It prints how those loads ended.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <tracevet/types.h>

int main(void)
{
	const int module = open("tracevet.ko", O_RDONLY),
		  nth = open("/proc/thread-self/fail-nth", O_RDWR);
	unsigned int refused = 0, loaded = 0;

	if (module < 0 || nth < 0)
		err(2, "tracevet.ko or fail-nth");
	for (unsigned int n = 1;; n++) {
		char left[16] = "";
		bool failed;

		dprintf(nth, "%u", n);
		failed = syscall(SYS_finit_module, module, "", 0);
		if (pread(nth, left, sizeof(left) - 1, 0) <= 0 || write(nth, "0", 1) != 1)
			err(2, "fail-nth");
		/* What did load must work. */
		if (!failed &&
		    (system("cat /sys/kernel/debug/tracevet/* >/dev/null 2>&1; exec rmmod tracevet")))
			errx(1, "cannot unload after failing allocation %u", n);
		if (strtoul(left, NULL, 10)) {
			printf("refused=%u\nloaded=%u\n", refused, loaded);
			return failed;
		}
		refused += failed;
		loaded += !failed;
	}
}
