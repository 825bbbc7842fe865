// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Loads and attaches counters.bpf.c, and reads its rows. */
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include <bpf/bpf.h>

#include <tracevet/codes.h>

#include "bpf/linger.h"
#include "bpf/rows.h"
#include "lib/base/clock.h"
#include "lib/base/plugin.h"
#include "lib/base/sysfs.h"
#include "lib/counters/feed.h"
#include "user/bpf/counters.skel.h"

#define KERNEL_BTF "/sys/kernel/btf/vmlinux"
#define KPROBES_SWITCH "/sys/kernel/debug/kprobes/enabled"

/* Events that have a ring buffer, at any one time. */
#define MIN_RINGS 32768
#define RINGS_PER_CPU 512

struct hook {
	const char *stubs; /* its programs are named METHOD_STUBS */
	enum tv_source_id source;
	bool optional;
};

/* They attach in this order and detach in reverse: no event is remembered while frees go unseen. */
static const struct hook hooks[] = {
	{ "event_free", .source = TV_SOURCE_LOST_RECORDS },
	{ "ring_attach", .source = TV_SOURCE_LOST_RECORDS },
	{ "aux", .source = TV_SOURCE_AUX },
	{ "throttle", .source = TV_SOURCE_THROTTLE },
	{ "lost_samples", .source = TV_SOURCE_LOST_SAMPLES },
#ifdef __x86_64__
	{ "open32", .source = TV_SOURCE_OPEN, .optional = true },
#endif
	/* Last, since attaching a kprobe is itself an open that can fail. */
	{ "open", .source = TV_SOURCE_OPEN },
};

enum method {
	FENTRY,
	KPROBE
};

struct attachment {
	struct bpf_link *link;
	enum method method;
};

struct producer {
	struct counters_bpf *skel;
	unsigned int flags;
	int fentry_errno; /* why the kernel would not load those programs, or 0 */
	struct attachment attached[ARRAY_SIZE(hooks)];
	struct tv_counters blank; /* the epoch and the sources, indexed by enum tv_source_id */
};

static const char *method_name(const struct hook *hook, enum method method)
{
	const bool at_return = hook->source == TV_SOURCE_OPEN;

	if (method == FENTRY)
		return at_return ? "fexit" : "fentry";
	return at_return ? "kretprobe" : "kprobe";
}

static struct bpf_program *stub(const struct producer *bpf, const struct hook *hook,
				enum method method)
{
	char name[32];

	snprintf(name, sizeof(name), "%s_%s", method_name(hook, method), hook->stubs);
	return bpf_object__find_program_by_name(bpf->skel->obj, name);
}

static const char *function_of(const struct bpf_program *program)
{
	return strchr(bpf_program__section_name(program), '/') + 1;
}

/* Returns 0 or -errno. One program that the kernel refuses fails the whole load. */
static int load(struct producer *bpf, bool with_fentry)
{
	const bool job_only = bpf->flags & TV_FEED_JOB;
	struct counters_bpf *skel;

	counters_bpf__destroy(bpf->skel);
	bpf->skel = skel = counters_bpf__open();
	if (!skel)
		return -ENOMEM;
	skel->rodata->job_only = job_only;
	bpf_map__set_max_entries(skel->maps.rings,
				 MAX(MIN_RINGS, RINGS_PER_CPU * libbpf_num_possible_cpus()));
	bpf_program__set_autoload(skel->progs.find_open_events, !job_only);
	bpf_program__set_autoload(skel->progs.find_mapped_events, !job_only);
	for (const struct hook *hook = hooks; hook < hooks + ARRAY_SIZE(hooks); hook++) {
		struct bpf_program *fentry = stub(bpf, hook, FENTRY);

		if (!with_fentry || bpf_program__set_attach_target(fentry, 0, function_of(fentry)))
			bpf_program__set_autoload(fentry, false);
	}
	return counters_bpf__load(skel);
}

static int load_programs(struct producer *bpf, struct tv_error *err)
{
	int ret;

	if (access(KERNEL_BTF, R_OK))
		return tv_fail(err, "this kernel has no BTF (%s: %m)", KERNEL_BTF);
	ret = load(bpf, true);
	if (ret == -EPERM && geteuid())
		return tv_fail(err, "loading BPF programs needs root");
	bpf->fentry_errno = -ret;
	if (ret)
		ret = load(bpf, false);
	if (ret)
		return tv_fail(err, "the kernel refused the BPF programs: %s", strerror(-ret));
	return 0;
}

static __printf(2, 3) void give_up(struct tv_source *source, const char *fmt, ...)
{
	va_list args;

	source->active = false;
	source->method[0] = '\0';
	va_start(args, fmt);
	vsnprintf(source->reason, sizeof(source->reason), fmt, args);
	va_end(args);
}

static void attach(struct producer *bpf, const struct hook *hook, struct attachment *to)
{
	struct tv_source *source = &bpf->blank.sources[hook->source];
	const struct bpf_program *fentry = stub(bpf, hook, FENTRY);
	int fentry_errno = bpf->fentry_errno ? bpf->fentry_errno : ENOENT;

	if (!source->active)
		return;
	if (bpf_program__autoload(fentry)) {
		to->link = bpf_program__attach(fentry);
		fentry_errno = errno;
	}
	if (!to->link) {
		to->method = KPROBE;
		to->link = bpf_program__attach(stub(bpf, hook, KPROBE));
	}
	if (hook->optional)
		return;
	if (!to->link)
		give_up(source, "cannot hook %s by fentry (%s) or kprobe (%m)", function_of(fentry),
			strerror(fentry_errno));
	else if (!source->method[0] || to->method == KPROBE)
		snprintf(source->method, sizeof(source->method), "%s",
			 method_name(hook, to->method));
}

/* The iterators print nothing, so a read ends only with the walk or after a million objects. */
static int iterate(const struct bpf_program *program)
{
	struct bpf_link *link = bpf_program__attach_iter(program, NULL);
	const int fd = link ? bpf_iter_create(bpf_link__fd(link)) : -1;
	ssize_t got = -1;
	char byte;
	int ret;

	while (fd >= 0 && (got = read(fd, &byte, 1)) < 0 && (errno == EAGAIN || errno == EINTR))
		;
	ret = got < 0 ? -errno : 0;
	if (fd >= 0)
		close(fd);
	bpf_link__destroy(link);
	return ret;
}

static void find_running_recorders(struct producer *bpf)
{
	struct tv_source *source = &bpf->blank.sources[TV_SOURCE_LOST_RECORDS];
	int ret;

	if (!source->active || bpf->flags & TV_FEED_JOB)
		return;
	ret = iterate(bpf->skel->progs.find_open_events);
	if (!ret)
		ret = iterate(bpf->skel->progs.find_mapped_events);
	if (ret)
		give_up(source, "cannot find the running recorders: %s", strerror(-ret));
}

static int attach_hooks(struct producer *bpf, struct tv_error *err)
{
	for (enum tv_source_id id = 0; id < TV_SOURCE_REPORT; id++)
		tv_counters_add_source(&bpf->blank, tv_source_name(id), NULL, NULL);
	/* A job's reported counts do not come through its feed. */
	if (!(bpf->flags & TV_FEED_JOB))
		tv_counters_add_source(&bpf->blank, tv_source_name(TV_SOURCE_REPORT), NULL,
				       "only the module takes reports");
	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++)
		attach(bpf, &hooks[i], &bpf->attached[i]);
	find_running_recorders(bpf);

	for (size_t id = 0; id < bpf->blank.nr_sources; id++) {
		if (bpf->blank.sources[id].active)
			return 0;
	}
	return tv_fail(err, "%s", bpf->blank.sources[TV_SOURCE_AUX].reason);
}

static int run(const struct bpf_program *program, u64 argument, struct tv_error *err)
{
	LIBBPF_OPTS(bpf_test_run_opts, opts, .ctx_in = &argument, .ctx_size_in = sizeof(argument));

	if (bpf_prog_test_run_opts(bpf_program__fd(program), &opts))
		return tv_fail(err, "BPF program %s: %m", bpf_program__name(program));
	return 0;
}

/* Someone is waiting for a job to end, but not for its hooks to come off. */
static void producer_close(void *state)
{
	struct producer *bpf = state;
	int fds[ARRAY_SIZE(hooks)], orphan = -1;
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++) {
		if (bpf->attached[i].link)
			fds[count++] = bpf_link__fd(bpf->attached[i].link);
	}
	if (count && bpf->flags & TV_FEED_JOB)
		orphan = linger(fds, count);
	for (size_t i = ARRAY_SIZE(hooks); i--;)
		bpf_link__destroy(bpf->attached[i].link);
	if (orphan >= 0)
		close(orphan);
	counters_bpf__destroy(bpf->skel);
	free(bpf);
}

static void *producer_open(unsigned int flags, struct tv_error *err)
{
	struct producer *bpf = calloc(1, sizeof(*bpf));

	if (!bpf) {
		tv_error_set(err, "BPF: %m");
		return NULL;
	}
	bpf->flags = flags;
	libbpf_set_print(NULL);
	/* The first harvest tells the programs who loaded them. */
	if (load_programs(bpf, err) || run(bpf->skel->progs.harvest, 0, err) ||
	    attach_hooks(bpf, err)) {
		producer_close(bpf);
		return NULL;
	}
	snprintf(bpf->blank.epoch, sizeof(bpf->blank.epoch), "%08x%08x", arc4random(),
		 arc4random());
	snprintf(bpf->blank.producer, sizeof(bpf->blank.producer), "bpf");
	bpf->blank.start = time(NULL);
	/* libbpf has just freed its copy of the kernel's BTF, several times all else we hold. */
	malloc_trim(0);
	return bpf;
}

static int read_hook(const struct producer *bpf, size_t i, struct tv_source *source,
		     struct tv_error *err)
{
	const struct attachment *attached = &bpf->attached[i];
	const int fd = bpf_program__fd(stub(bpf, &hooks[i], attached->method));
	struct bpf_prog_info info = {};
	u32 size = sizeof(info);

	if (bpf_obj_get_info_by_fd(fd, &info, &size))
		return tv_fail(err, "BPF program for %s: %m", hooks[i].stubs);
	source->missed += info.recursion_misses;
	if (attached->method == FENTRY)
		return 0;
	if (run(bpf->skel->progs.count_kprobe_misses, bpf_link__fd(attached->link), err))
		return -1;
	source->missed += bpf->skel->bss->kprobe_missed;
	/* The switch stops kprobes without a word to their users. */
	if (!tv_sysfs_number(KPROBES_SWITCH, 1))
		give_up(source, "kprobes are switched off in %s", KPROBES_SWITCH);
	return 0;
}

static int read_sources(const struct producer *bpf, struct tv_counters *set, struct tv_error *err)
{
	for (size_t id = 0; id < set->nr_sources; id++)
		set->sources[id].missed = bpf->skel->bss->dropped[id];
	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++) {
		if (bpf->attached[i].link && read_hook(bpf, i, &set->sources[hooks[i].source], err))
			return -1;
	}
	return 0;
}

static int read_rows(const struct producer *bpf, struct tv_counters *set, struct tv_error *err)
{
	const struct counters_bpf__bss *bss = bpf->skel->bss;
	struct timespec now;
	u64 boot_ns;

	clock_gettime(CLOCK_REALTIME, &now);
	set->time = now.tv_sec;
	boot_ns = now.tv_sec * TV_NS_PER_S + now.tv_nsec - bss->harvest_ns;

	for (u32 i = 0; i < bss->nr_rows && i < MAX_ROWS; i++) {
		const struct row *from = &bss->rows[i];
		const u64 count = __atomic_load_n(&from->count, __ATOMIC_ACQUIRE);
		struct tv_counter *row;

		if (!count)
			continue;
		row = tv_counters_add(set, from->key.domain, from->key.code);
		if (!row)
			return tv_fail(err, "counters: %m");
		row->count = count;
		row->last = (boot_ns + from->last_ns) / TV_NS_PER_S;
		if (row->domain == TV_DOMAIN_PERF)
			snprintf(row->pmu, sizeof(row->pmu), "%s", tv_pmu_label(from->key.pmu));
		if (bpf->flags & TV_FEED_PROGRAMS)
			snprintf(row->program, sizeof(row->program), "%s",
				 *from->key.program ? from->key.program : TV_OTHER);
	}
	return 0;
}

static int producer_read(void *state, struct tv_counters *set, struct tv_error *err)
{
	const struct producer *bpf = state;

	*set = bpf->blank;
	if (run(bpf->skel->progs.harvest, 0, err) || read_rows(bpf, set, err) ||
	    read_sources(bpf, set, err))
		return -1;
	return tv_counters_fill_zeros(set, err);
}

TV_EXPORT const struct tv_producer tv_bpf_producer = {
	.open = producer_open,
	.read = producer_read,
	.close = producer_close,
};
