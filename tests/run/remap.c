// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Makes mapping records that no loader makes.
 *
 *	remap flood		stops its parent, and makes more of them than a ring holds
 *	remap patch LIBRARY	loads it, and protects pt_errstr() afresh, as after patching it
 *	remap jit		maps code that is in no directory
 */
#include <dlfcn.h>
#include <err.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/sysfs.h"

static void map_code(int fd)
{
	void *code =
		mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE | (fd < 0 ? MAP_ANON : 0), fd, 0);

	if (code == MAP_FAILED || munmap(code, 1))
		err(2, "mmap");
}

static void stop_parent(void)
{
	char text[128];

	kill(getppid(), SIGSTOP);
	while (tv_sysfs_read(text, sizeof(text), "/proc/%d/stat", getppid()) &&
	       !strstr(text, ") T"))
		usleep(1000);
}

/* On one CPU, so that its last record cannot go to another ring. */
static void flood(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
	stop_parent();
	for (int i = 0; i < 20000; i++)
		map_code(-1);
}

static void patch(const char *library)
{
	const uintptr_t code = (uintptr_t)dlsym(dlopen(library, RTLD_NOW), "pt_errstr");
	void *page = (void *)(code & -(uintptr_t)getpagesize());

	if (mprotect(page, 1, PROT_READ | PROT_WRITE) || mprotect(page, 1, PROT_READ | PROT_EXEC))
		err(2, "mprotect");
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "flood"))
		flood();
	else if (argc == 2 && !strcmp(argv[1], "jit"))
		map_code(memfd_create("jit", 0));
	else if (argc == 3 && !strcmp(argv[1], "patch"))
		patch(argv[2]);
	else
		errx(2, "usage: remap flood | jit | patch LIBRARY");
	return 0;
}
