// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Usage: drop [OPTION]... PROGRAM...
 *
 * Runs each of drop.bpf.c's programs in turn, and prints MAP=DROPS as they counted them. The timer's
 * and the NMI's run in whichever task they interrupt.
 *
 *   -n CALLS    of each program (default 600, which is more than a page holds)
 *   -s BYTES    in each ring buffer (default a page)
 *   -r          read the ring buffers after each call
 *   -b COMMAND  run it once the maps are made
 *   -d COMMAND  run it while each program is attached
 *   -p PATH     pin a ring buffer there, or use the one that is there
 *   -m MAPS     first make that many more ring buffers, and keep them
 *   -c MAPS     first make and close that many
 *   -t          print the least nanoseconds that a call took in the second half, and nothing else
 */
#include <err.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <bpf/bpf.h>

#include <tracevet/types.h>

#include "tests/ringbuf/drop.skel.h"

static struct {
	u64 calls, bytes, kept, closed;
	bool reads, times;
	const char *before, *during, *pin;
} options = { .calls = 600 };

static u64 least_ns = ~0ULL;

static void parse_options(int argc, char **argv)
{
	options.bytes = getpagesize();
	for (int option; (option = getopt(argc, argv, "n:s:rb:d:p:m:c:t")) != -1;) {
		const u64 number = optarg ? strtoull(optarg, NULL, 0) : 0;

		if (option == '?')
			exit(2);
		options.calls = option == 'n' ? number : options.calls;
		options.bytes = option == 's' ? number : options.bytes;
		options.kept = option == 'm' ? number : options.kept;
		options.closed = option == 'c' ? number : options.closed;
		options.before = option == 'b' ? optarg : options.before;
		options.during = option == 'd' ? optarg : options.during;
		options.pin = option == 'p' ? optarg : options.pin;
		options.reads |= option == 'r';
		options.times |= option == 't';
	}
}

static void run_command(const char *command)
{
	/* NOLINTNEXTLINE(cert-env33-c): the test gives the command */
	if (command && system(command))
		errx(2, "'%s' failed", command);
}

static void make_ringbufs(u64 count, bool keep)
{
	while (count--) {
		const int fd =
			bpf_map_create(BPF_MAP_TYPE_RINGBUF, "spare", 0, 0, getpagesize(), NULL);

		if (fd < 0)
			err(2, "a spare ring buffer");
		if (!keep)
			close(fd);
	}
}

static struct drop_bpf *load(char **names)
{
	struct drop_bpf *skel = drop_bpf__open();
	struct bpf_program *program;

	if (!skel)
		err(2, "opening the programs");
	bpf_map__set_max_entries(skel->maps.by_output, options.bytes);
	bpf_map__set_max_entries(skel->maps.by_reserve, options.bytes);
	bpf_map__set_max_entries(skel->maps.by_dynptr, options.bytes);
	bpf_map__set_pin_path(skel->maps.by_output, options.pin);
	bpf_object__for_each_program(program, skel->obj)
		bpf_program__set_autoload(program, false);
	for (; *names; names++) {
		program = bpf_object__find_program_by_name(skel->obj, *names);
		if (!program)
			errx(2, "no program '%s'", *names);
		bpf_program__set_autoload(program, true);
	}
	if (drop_bpf__load(skel))
		err(2, "loading the programs");
	return skel;
}

static int discard(void *context __attribute__((unused)), void *record __attribute__((unused)),
		   size_t size __attribute__((unused)))
{
	return 0;
}

static struct ring_buffer *map_all(const struct drop_bpf *skel)
{
	struct ring_buffer *reader =
		ring_buffer__new(bpf_map__fd(skel->maps.by_output), discard, NULL, NULL);

	if (!reader ||
	    ring_buffer__add(reader, bpf_map__fd(skel->maps.by_reserve), discard, NULL) ||
	    ring_buffer__add(reader, bpf_map__fd(skel->maps.by_dynptr), discard, NULL))
		err(2, "mapping the ring buffers");
	return reader;
}

static struct bpf_link *attach_to_timer(const struct bpf_program *program)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = 1000000,
	};
	const int fd = syscall(SYS_perf_event_open, &attr, -1, sched_getcpu(), -1, 0);

	return fd < 0 ? NULL : bpf_program__attach_perf_event(program, fd);
}

static u64 now(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec * 1000000000ULL + ts.tv_nsec;
}

static void make_call(bool is_timed)
{
	const u64 start = now();
	u64 took;

	getppid();
	took = now() - start;
	if (is_timed && took < least_ns)
		least_ns = took;
}

static void run_program(struct drop_bpf *skel, const char *name, struct ring_buffer *reader)
{
	const struct bpf_program *program = bpf_object__find_program_by_name(skel->obj, name);
	const bool is_timer = program == skel->progs.timer;
	const bool interrupts = is_timer || program == skel->progs.nmi;
	struct bpf_link *link;

	skel->bss->wanted_tgid = interrupts ? 0 : getpid();
	skel->bss->calls = 0;
	link = is_timer ? attach_to_timer(program) : bpf_program__attach(program);
	if (!link)
		err(2, "attaching %s", name);
	run_command(options.during);
	while (__atomic_load_n(&skel->bss->calls, __ATOMIC_RELAXED) < options.calls) {
		if (interrupts)
			usleep(10000);
		else
			make_call(skel->bss->calls > options.calls / 2);
		if (options.reads)
			ring_buffer__consume(reader);
	}
	bpf_link__destroy(link);
}

int main(int argc, char **argv)
{
	struct ring_buffer *reader;
	struct drop_bpf *skel;

	parse_options(argc, argv);
	make_ringbufs(options.closed, false);
	make_ringbufs(options.kept, true);
	skel = load(argv + optind);
	reader = map_all(skel);
	run_command(options.before);
	for (char **name = argv + optind; *name; name++)
		run_program(skel, *name, reader);
	if (options.times)
		printf("%llu\n", least_ns);
	else
		printf("by_dynptr=%llu by_output=%llu by_reserve=%llu\n", skel->bss->drops[2],
		       skel->bss->drops[0], skel->bss->drops[1]);
	return 0;
}
