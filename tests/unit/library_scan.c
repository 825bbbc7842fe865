// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Scans through <libtracevet.h>: its options, its errors, and what it leaves of its caller's. */
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/syscall.h>

#include "library.h"
#include "perf_maker.h"
#include "pt_maker.h"

#define SIZE (1 << 20)

static struct tracevet_error error;
static u64 seed = 1;
static u8 *trace;

/* The library's reads come here, so that a file shrinks at a known point of its scan. */
static struct {
	int fd;
	unsigned int reads_left;
	off_t size;
	bool grows_back;
} shrinking;

__attribute__((visibility("default"))) ssize_t pread(int fd, void *buf, size_t nbytes, off_t offset)
{
	const bool shrinks = shrinking.reads_left && !--shrinking.reads_left;
	ssize_t got;

	if (shrinks)
		check(!ftruncate(shrinking.fd, shrinking.size));
	got = syscall(SYS_pread64, fd, buf, nbytes, offset);
	if (shrinks && shrinking.grows_back)
		check(!ftruncate(shrinking.fd, SIZE));
	return got;
}

static void test_shrinking(void)
{
	for (unsigned int round = 0; round < 12; round++) {
		const struct scratch file = scratch_file(trace, SIZE);

		shrinking.fd = file.fd;
		shrinking.reads_left = 1 + round / 2;
		shrinking.grows_back = round % 2;
		shrinking.size = shrinking.grows_back ? 0 : random_below(&seed, SIZE);
		check(!tracevet_scan_path(file.path, NULL, &error));
		check_eq(error.code, TRACEVET_E_CHANGED);
		check(strstr(error.message, "shrank"));
		close(file.fd);
	}
}

static void make_recording(struct perf_maker *m)
{
	begin_perf(m, MAKER_PT_PMU);
	put_auxtrace_info(m, 1, false);
	for (size_t i = 0; i < 300; i++) {
		put_sample(m, i % 4, i);
		put_trace(m, 0, i * 1000, trace + i * 1000, 1000, 0);
	}
	end_perf(m);
}

/* A file is read and memory is not, so they share little of the way. Headers get most of the harm. */
static void test_file_is_as_memory(void)
{
	struct perf_maker maker = {};

	make_recording(&maker);
	for (unsigned int round = 0; round < 600; round++) {
		const size_t size = round % 4 == 3 ? random_below(&seed, maker.size) : maker.size;
		const size_t near = random_below(&seed, 500);
		char *const harmed = maker.bytes + (round % 4 == 2 ? maker.size - 1 - near : near);
		const char whole = *harmed;
		struct scratch file;

		*harmed ^= round ? 1 << random_below(&seed, 8) : 0;
		file = scratch_file(maker.bytes, size);
		check_same(tracevet_scan_path(file.path, NULL, NULL),
			   tracevet_scan_memory(maker.bytes, size, NULL, NULL));
		close(file.fd);
		*harmed = whole;
	}
	free(maker.bytes);
}

static enum tracevet_status try_options(const void *options)
{
	struct tracevet_scan *scan = tracevet_scan_memory(trace, SIZE, options, &error);

	check(!scan == (error.code != TRACEVET_OK) && !scan == (*error.message != 0));
	tracevet_scan_free(scan);
	return error.code;
}

static void test_options(void)
{
	struct {
		struct tracevet_scan_options known;
		size_t newer;
	} options = {};
	const size_t shorter = sizeof(size_t);

	check_eq(try_options(&options), TRACEVET_OK);
	options.known.threads = 33;
	check_eq(try_options(&options), TRACEVET_E_USAGE);
	check_eq(try_options(&shorter), TRACEVET_OK);
	options.known = (struct tracevet_scan_options){ .size = sizeof(options) };
	check_eq(try_options(&options), TRACEVET_OK);
	options.newer = 1;
	check_eq(try_options(&options), TRACEVET_E_USAGE);
	options.known.size = 0xdeadbeef;
	check_eq(try_options(&options), TRACEVET_E_USAGE);
}

static void test_errors(void)
{
	check(!tracevet_scan_path("/no/such/file", NULL, NULL));
	check(!tracevet_scan_path("/no/such/file", NULL, &error));
	check(error.code == TRACEVET_E_SYSTEM && error.errnum == ENOENT);
	check_str(error.message, "/no/such/file: No such file or directory");
	check(!tracevet_scan_verdict(tracevet_scan_path("/proc", NULL, &error)));
	check(error.code == TRACEVET_E_INPUT && strstr(error.message, "is a folder"));
	check(!tracevet_scan_memory("words", 5, NULL, &error));
	check(error.code == TRACEVET_E_INPUT && !error.errnum);
	check(!tracevet_scan_memory(NULL, 0, NULL, &error) && error.code == TRACEVET_E_INPUT);
	check(!tracevet_scan_path(NULL, NULL, &error) && error.code == TRACEVET_E_USAGE);
	check_eq(tracevet_scan_judge(NULL, NULL, NULL), TRACEVET_E_USAGE);
	tracevet_scan_free(NULL);
}

#define judge(scan, ...) tracevet_scan_judge(scan, &(struct tracevet_terms){ __VA_ARGS__ }, &error)

static void test_terms(void)
{
	struct perf_maker maker = {};
	struct tracevet_scan *scan;

	begin_perf(&maker, PERF_TYPE_SOFTWARE);
	for (size_t i = 0; i < 999; i++)
		put_sample(&maker, 0, i);
	PUT_RECORD(&maker, PERF_RECORD_LOST, 0, 0, MAKER_ID, 1);
	end_perf(&maker);
	scan = tracevet_scan_memory(maker.bytes, maker.size, NULL, NULL);
	check_eq(judge(scan, .allow_unwatched = true), TRACEVET_E_FINDING);
	check_str(error.message, "data was lost (lost_records)");
	check_eq(judge(scan, .max_loss = 0.0009), TRACEVET_E_FINDING);
	check_eq(judge(scan, .max_loss = 0.001), TRACEVET_OK);
	check_eq(judge(scan, .ignore = "throttle"), TRACEVET_E_FINDING);
	check_eq(judge(scan, .ignore = "throttle,lost_records"), TRACEVET_OK);
	check_eq(judge(scan, .ignore = "losses"), TRACEVET_E_USAGE);
	check_eq(judge(scan, .max_loss = 5), TRACEVET_E_USAGE);
	check_eq(judge(scan, .max_loss = NAN), TRACEVET_E_USAGE);
	check_str(tracevet_scan_verdict(scan), "lossy");
	tracevet_scan_free(scan);
	free(maker.bytes);
}

int main(void)
{
	const int lowest_fd = dup(0);
	sigset_t blocked;

	close(lowest_fd);
	signal(SIGBUS, _Exit);
	trace = make_pt("default", SIZE, 1);
	test_shrinking();
	test_file_is_as_memory();
	test_options();
	test_errors();
	test_terms();
	check(signal(SIGBUS, SIG_DFL) == _Exit);
	check(!sigprocmask(SIG_BLOCK, NULL, &blocked) && !sigismember(&blocked, SIGTERM));
	check_eq(dup(0), lowest_fd);
	return 0;
}
