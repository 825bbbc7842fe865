// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <bpf/bpf.h>

#include "plugins/bpf/hooks.h"
#include "plugins/bpf/orphan.h"
#include "plugins/bpf/overruns.h"
#include "plugins/bpf/ringbufs.h"
#include "plugins/bpf/switches.h"

#define KERNEL_BTF "/sys/kernel/btf/vmlinux"

#define RECORDERS_SIZE (1 << 20) /* a notice for each of 32,768 events */

/* In place of a source, for the hooks that see the others being switched off. */
#define GUARD(which) (TV_NR_SOURCES + (which))

struct hook {
	const char *stubs; /* its programs are named METHOD_STUBS */
	unsigned int source;
	bool optional;
};

/* Those of one source attach in this order, and all detach in reverse. */
static const struct hook hooks[] = {
#define TV_HOOK(name, function, ...) { #name, __VA_ARGS__ },
#include <tracevet/tables/hooks.def>
#undef TV_HOOK
	{ "file_close", TV_SOURCE_FTRACE, false },
	{ "file_open", TV_SOURCE_FTRACE, false },
	{ "clear", TV_SOURCE_FTRACE, false },
	{ "rmdir", TV_SOURCE_FTRACE, false },
	{ "map_open", TV_SOURCE_RINGBUF, false },
	{ "map_mmap", TV_SOURCE_RINGBUF, false },
#ifdef __x86_64__
	{ "open32", TV_SOURCE_OPEN, true },
#endif
	{ "open", TV_SOURCE_OPEN, false },
	{ "ftrace_switch", GUARD(SWITCH_FTRACE), true },
	{ "kprobes_switch", GUARD(SWITCH_KPROBES), true },
};

static_assert(ARRAY_SIZE(hooks) <= MAX_HOOKS, "each hook needs an attachment");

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

static bool has_older_events(const struct producer *bpf)
{
	return !(bpf->flags & TV_FEED_JOB) || *bpf->scope.cgroup;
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
	skel->rodata->event_limit = tv_event_limit(libbpf_num_possible_cpus());
	bpf_map__set_max_entries(skel->maps.rings, tv_event_room(skel->rodata->event_limit));
	bpf_map__set_max_entries(skel->maps.tracevet_jobs,
				 job_only ? RECORDERS_SIZE : getpagesize());
	bpf_map__set_max_entries(skel->maps.notes, tv_event_room(NOTES_LIMIT));
	bpf_map__set_max_entries(skel->maps.paths, job_only ? 1 : tv_event_room(PATHS_LIMIT));
	memcpy((char *)skel->rodata->job_cgroup, bpf->scope.cgroup, TV_CGROUP_SIZE);
	bpf_program__set_autoload(skel->progs.find_open_events, has_older_events(bpf));
	bpf_program__set_autoload(skel->progs.find_mapped_events, has_older_events(bpf));
	bpf_program__set_autoload(skel->progs.call_roll, !job_only);
	bpf_program__set_autoload(skel->progs.find_path, !job_only);
	bpf_program__set_autoload(skel->progs.sweep_paths, !job_only);
	overruns_prepare(skel);
	ringbufs_prepare(bpf, with_fentry);
	for (const struct hook *hook = hooks; hook < hooks + ARRAY_SIZE(hooks); hook++) {
		struct bpf_program *fentry = stub(bpf, hook, FENTRY);
		const bool wanted = hook->source != TV_SOURCE_RINGBUF || ringbufs_are_wanted(bpf);

		if (!wanted || !with_fentry ||
		    bpf_program__set_attach_target(fentry, 0, function_of(fentry)))
			bpf_program__set_autoload(fentry, false);
		bpf_program__set_autoload(
			stub(bpf, hook, KPROBE),
			wanted && (bpf->plan.has_spares || !bpf_program__autoload(fentry)));
	}
	return counters_bpf__load(skel);
}

int hooks_load(struct producer *bpf, struct tv_error *err)
{
	int ret;

	if (access(KERNEL_BTF, R_OK))
		return tv_fail(err, "this kernel has no BTF (%s: %m)", KERNEL_BTF);
	ret = bpf->plan.fentry_errno ? -bpf->plan.fentry_errno : load(bpf, true);
	if (ret == -EPERM && geteuid())
		return tv_fail(err, "loading BPF programs needs root");
	bpf->fentry_errno = -ret;
	if (ret)
		ret = load(bpf, false);
	if (ret)
		return tv_fail(err, "the kernel refused the BPF programs: %s", strerror(-ret));
	return hooks_run(bpf->skel->progs.introduce, (s64)bpf->scope.peer, err);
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
	const struct bpf_program *fentry = stub(bpf, hook, FENTRY);
	int fentry_errno = bpf->fentry_errno ? bpf->fentry_errno : ENOENT;
	struct tv_source *source;

	if (bpf_program__autoload(fentry)) {
		to->link = bpf_program__attach(fentry);
		fentry_errno = errno;
		bpf->has_fentry |= !!to->link;
	}
	if (!to->link && !bpf_program__autoload(stub(bpf, hook, KPROBE))) {
		bpf->attach_errno = fentry_errno;
		return;
	}
	if (!to->link) {
		to->method = KPROBE;
		to->link = bpf_program__attach(stub(bpf, hook, KPROBE));
	}
	if (hook->optional)
		return;
	source = &bpf->blank.sources[hook->source];
	bpf->uses_kprobe[hook->source] |= to->link && to->method == KPROBE;
	if (!to->link)
		give_up(source, "cannot hook %s by fentry (%s) or kprobe (%m)", function_of(fentry),
			strerror(fentry_errno));
	else if (!source->method[0] || to->method == KPROBE)
		snprintf(source->method, sizeof(source->method), "%s",
			 method_name(hook, to->method));
}

static void attach_all_of(struct producer *bpf, unsigned int source)
{
	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++) {
		if (hooks[i].source == source &&
		    (source >= TV_NR_SOURCES || bpf->blank.sources[source].active))
			attach(bpf, &hooks[i], &bpf->attached[i]);
	}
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

/* Remembers the open events that are not yet, and counts them in @source. */
static void adopt(const struct producer *bpf, struct tv_source *source)
{
	struct counters_bpf__bss *bss = bpf->skel->bss;
	int ret;

	if (!source->active || !has_older_events(bpf))
		return;
	bss->turned_away = false;
	bss->nr_adopted = 0;
	ret = iterate(bpf->skel->progs.find_open_events) ?:
		      iterate(bpf->skel->progs.find_mapped_events);
	if (ret)
		give_up(source, "cannot find the running recorders: %s", strerror(-ret));
	if (bss->started)
		source->unfollowed = bss->nr_adopted;
	if (ret || source->unfollowed)
		bss->turned_away = true;
}

static bool uses_any_kprobe(const struct producer *bpf)
{
	return memchr(bpf->uses_kprobe, true, sizeof(bpf->uses_kprobe));
}

/* Link-time optimisation can inline a function and still keep a copy that takes a hook. */
static void try_free_hook(struct producer *bpf, struct tv_source *source)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.disabled = 1,
	};
	int fd;

	if (!source->active || (bpf->uses_kprobe[TV_SOURCE_LOST_RECORDS] && kprobes_are_off()))
		return;
	fd = syscall(SYS_perf_event_open, &attr, -1, sched_getcpu(), -1, PERF_FLAG_FD_CLOEXEC);
	bpf->skel->bss->frees_by_loader = 0;
	if (fd >= 0 && !close(fd) && !bpf->skel->bss->frees_by_loader)
		give_up(source, "this kernel frees events without calling %s()",
			function_of(bpf->skel->progs.kprobe_event_free));
}

int hooks_attach(struct producer *bpf, struct tv_error *err)
{
	struct tv_source *const following = &bpf->blank.sources[TV_SOURCE_LOST_RECORDS];
	struct counters_bpf__bss *bss = bpf->skel->bss;

	for (enum tv_source_id id = 0; id < TV_SOURCE_REPORT; id++)
		tv_counters_add_source(&bpf->blank, tv_source_name(id), NULL, NULL);
	/* A job's reported counts do not come through its feed. */
	if (!(bpf->flags & TV_FEED_JOB))
		tv_counters_add_source(&bpf->blank, tv_source_name(TV_SOURCE_REPORT), NULL,
				       "only the module takes reports");
	attach_all_of(bpf, GUARD(SWITCH_FTRACE));
	bpf->ringbuf_probe = ringbufs_attach(bpf);
	/* Opens come last, since the trial and each kprobe make one that can fail. */
	for (enum tv_source_id id = 0; id < TV_SOURCE_OPEN; id++)
		attach_all_of(bpf, id);
	if (bpf->attach_errno)
		return -1;
	try_free_hook(bpf, following);
	overruns_start(bpf->skel, &bpf->blank.sources[TV_SOURCE_FTRACE]);
	attach_all_of(bpf, TV_SOURCE_OPEN);
	if (uses_any_kprobe(bpf))
		attach_all_of(bpf, GUARD(SWITCH_KPROBES));
	if (bpf->attach_errno)
		return -1;
	adopt(bpf, following);
	bss->started = true;
	/* What is off now may be on again by the first reading. */
	if (uses_any_kprobe(bpf) && kprobes_are_off()) {
		bss->switched_off[SWITCH_KPROBES]++;
		bss->turned_away = true;
	}
	return tv_counters_check_watched(&bpf->blank, err);
}

/*
 * Someone is waiting for a job to end, but not for its hooks to come off. In a pid namespace they
 * have to: on Linux 6.1, an init that exits and waits for an orphan's detach deadlocks with it.
 */
static bool can_leave_to_orphan(const struct producer *bpf)
{
	return bpf->flags & TV_FEED_MAY_FORK && !bpf->skel->bss->loader_level &&
	       (bpf->flags & TV_FEED_JOB || ftrace_is_off());
}

/* Taking hooks off while ftrace is off harms it. With no orphan to wait, they stay until we exit. */
static bool must_abandon(const struct producer *bpf)
{
	return !(bpf->flags & TV_FEED_MAY_FORK) && ftrace_is_off();
}

void hooks_detach(struct producer *bpf)
{
	int fds[ARRAY_SIZE(hooks) + 1], orphan = -1;
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++) {
		if (bpf->attached[i].link)
			fds[count++] = bpf_link__fd(bpf->attached[i].link);
	}
	if (bpf->ringbuf_probe)
		fds[count++] = bpf_link__fd(bpf->ringbuf_probe);
	if (count && can_leave_to_orphan(bpf))
		orphan = leave_to_orphan(fds, count, ftrace_is_off);
	for (size_t i = ARRAY_SIZE(hooks); i--;) {
		if (bpf->attached[i].link && must_abandon(bpf))
			bpf_link__disconnect(bpf->attached[i].link);
		bpf_link__destroy(bpf->attached[i].link);
	}
	if (bpf->ringbuf_probe && must_abandon(bpf))
		bpf_link__disconnect(bpf->ringbuf_probe);
	bpf_link__destroy(bpf->ringbuf_probe);
	if (orphan >= 0)
		close(orphan);
}

int hooks_run(const struct bpf_program *program, u64 argument, struct tv_error *err)
{
	LIBBPF_OPTS(bpf_test_run_opts, opts, .ctx_in = &argument, .ctx_size_in = sizeof(argument));

	if (bpf_prog_test_run_opts(bpf_program__fd(program), &opts))
		return tv_fail(err, "BPF program %s: %m", bpf_program__name(program));
	return 0;
}

int hooks_harvest(const struct producer *bpf, struct tv_error *err)
{
	return hooks_run(bpf->skel->progs.harvest, 0, err);
}

/* A missed call of a hook that ends a stop, or a reader, only makes that look longer. */
static bool can_hide_counts(const struct hook *hook)
{
	return (!hook->optional && strcmp(hook->stubs, "file_close") != 0) ||
	       hook->source == TV_SOURCE_OPEN;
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
	if (hooks_run(bpf->skel->progs.count_kprobe_misses, bpf_link__fd(attached->link), err))
		return -1;
	source->missed += bpf->skel->bss->kprobe_missed;
	return 0;
}

static void read_switches(const struct producer *bpf, struct tv_counters *set)
{
	const u64 *switched_off = bpf->skel->bss->switched_off;
	const bool no_kprobes = uses_any_kprobe(bpf) && kprobes_are_off();
	const char *no_ftrace = why_ftrace_is_silent();

	for (enum tv_source_id id = 0; id < TV_SOURCE_REPORT; id++) {
		struct tv_source *source = &set->sources[id];

		source->missed += switched_off[SWITCH_FTRACE];
		if (bpf->uses_kprobe[id])
			source->missed += switched_off[SWITCH_KPROBES];
		if (source->active && no_ftrace)
			give_up(source, "%s", no_ftrace);
		else if (source->active && no_kprobes && bpf->uses_kprobe[id])
			give_up(source, "kprobes are switched off in " KPROBES_SWITCH);
	}
}

int hooks_read(const struct producer *bpf, struct tv_counters *set, struct tv_error *err)
{
	for (enum tv_source_id id = 0; id < TV_SOURCE_REPORT; id++)
		set->sources[id].missed = bpf->skel->bss->dropped[id];
	read_switches(bpf, set);
	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++) {
		if (bpf->attached[i].link && can_hide_counts(&hooks[i]) &&
		    read_hook(bpf, i, &set->sources[hooks[i].source], err))
			return -1;
	}
	if (bpf->skel->bss->turned_away)
		adopt(bpf, &set->sources[TV_SOURCE_LOST_RECORDS]);
	return ringbufs_read(bpf, &set->sources[TV_SOURCE_RINGBUF], err);
}
