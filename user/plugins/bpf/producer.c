// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The feed that counts with counters.bpf.c. */
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include <tracevet/codes.h>

#include "lib/base/clock.h"
#include "lib/base/plugin.h"
#include "plugins/bpf/hooks.h"
#include "plugins/bpf/switches.h"

/* libbpf has one printer for the whole process, and that may be the library's caller's. */
static pthread_mutex_t printer_lock = PTHREAD_MUTEX_INITIALIZER;

static libbpf_print_fn_t silence_libbpf(void)
{
	pthread_mutex_lock(&printer_lock);
	return libbpf_set_print(NULL);
}

static void restore_libbpf(libbpf_print_fn_t printer)
{
	libbpf_set_print(printer);
	pthread_mutex_unlock(&printer_lock);
}

static int on_recorder(void *state, void *recorder, size_t size)
{
	const struct producer *bpf = state;

	if (size == sizeof(struct tv_recorder))
		bpf->call(bpf->context, recorder);
	return 0;
}

static int listen_for_recorders(struct producer *bpf, struct tv_error *err)
{
	if (!(bpf->flags & TV_FEED_JOB))
		return 0;
	bpf->recorders =
		ring_buffer__new(bpf_map__fd(bpf->skel->maps.recorders), on_recorder, bpf, NULL);
	return bpf->recorders ? 0 : tv_fail(err, "BPF ring buffer: %m");
}

static int producer_recorders_fd(void *state)
{
	const struct producer *bpf = state;

	return ring_buffer__epoll_fd(bpf->recorders);
}

static void producer_take_recorders(void *state, tv_recorder_call *call, void *context)
{
	struct producer *bpf = state;

	bpf->call = call;
	bpf->context = context;
	ring_buffer__consume(bpf->recorders);
}

static void producer_close(void *state)
{
	const libbpf_print_fn_t printer = silence_libbpf();
	struct producer *bpf = state;

	hooks_detach(bpf);
	ring_buffer__free(bpf->recorders);
	counters_bpf__destroy(bpf->skel);
	free(bpf);
	restore_libbpf(printer);
}

static int start(struct producer *bpf, struct tv_error *err)
{
	const libbpf_print_fn_t printer = silence_libbpf();
	/* The first harvest tells the programs who loaded them. */
	const bool failed = hooks_load(bpf, err) || hooks_harvest(bpf, err) ||
			    listen_for_recorders(bpf, err) || hooks_attach(bpf, err);

	restore_libbpf(printer);
	return failed ? -1 : 0;
}

static void *producer_open(unsigned int flags, struct tv_error *err)
{
	const char *const silent = why_ftrace_is_silent();
	struct producer *bpf = silent ? NULL : calloc(1, sizeof(*bpf));

	if (!bpf) {
		tv_error_set(err, "BPF: %s", silent ?: strerror(errno));
		return NULL;
	}
	bpf->flags = flags;
	if (start(bpf, err)) {
		producer_close(bpf);
		return NULL;
	}
	snprintf(bpf->blank.epoch, sizeof(bpf->blank.epoch), "%08x%08x", arc4random(),
		 arc4random());
	snprintf(bpf->blank.producer, sizeof(bpf->blank.producer), "bpf");
	bpf->blank.start = time(NULL);
	bpf->blank.nr_perf_counters = TV_NR_PERF_COUNTERS;
	/* libbpf has just freed its copy of the kernel's BTF, several times all else we hold. */
	malloc_trim(0);
	return bpf;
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
		row->ring = from->buffers.ring ? (from->buffers.ring - 1ULL) * getpagesize() : 0;
		row->aux = (u64)from->buffers.aux * getpagesize();
		snprintf(row->kind, sizeof(row->kind), "%s", tv_kind_name(from->key.kind));
		if (row->domain == TV_DOMAIN_PERF)
			snprintf(row->pmu, sizeof(row->pmu), "%s", tv_pmu_label(from->key.pmu));
		if (row->domain == TV_DOMAIN_FTRACE)
			snprintf(row->instance, sizeof(row->instance), "%s", from->key.pmu);
		if (bpf->flags & TV_FEED_PROGRAMS)
			snprintf(row->program, sizeof(row->program), "%s",
				 *from->key.program ? from->key.program : TV_OTHER);
	}
	return 0;
}

static int producer_read(void *state, struct tv_counters *set, struct tv_error *err)
{
	const libbpf_print_fn_t printer = silence_libbpf();
	const struct producer *bpf = state;
	bool failed;

	*set = bpf->blank;
	failed = hooks_harvest(bpf, err) || read_rows(bpf, set, err) || hooks_read(bpf, set, err);
	restore_libbpf(printer);
	return failed ? -1 : tv_counters_fill_zeros(set, err);
}

TV_EXPORT const struct tv_producer tv_bpf_producer = {
	.open = producer_open,
	.read = producer_read,
	.close = producer_close,
	.recorders_fd = producer_recorders_fd,
	.take_recorders = producer_take_recorders,
};
