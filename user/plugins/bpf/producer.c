// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The feed that counts with counters.bpf.c. */
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/plugin.h"
#include "plugins/bpf/ledger.h"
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
	struct producer *bpf = state;

	if (size == sizeof(struct tv_recorder))
		bpf->call(bpf->context, recorder);
	else
		bpf->has_notes = true;
	return 0;
}

static int listen_for_recorders(struct producer *bpf, struct tv_error *err)
{
	bpf->recorders = ring_buffer__new(bpf_map__fd(bpf->skel->maps.tracevet_jobs), on_recorder,
					  bpf, NULL);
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
	struct tv_error ignored; /* the next reading fails too */

	bpf->call = call;
	bpf->context = context;
	ring_buffer__consume(bpf->recorders);
	if (bpf->has_notes)
		ledger_update(bpf, &ignored);
	bpf->has_notes = false;
}

static void producer_close(void *state)
{
	const libbpf_print_fn_t printer = silence_libbpf();
	struct producer *bpf = state;

	hooks_detach(bpf);
	ring_buffer__free(bpf->recorders);
	counters_bpf__destroy(bpf->skel);
	ledger_close(bpf);
	free(bpf);
	restore_libbpf(printer);
}

static int start(struct producer *bpf, struct tv_error *err)
{
	const libbpf_print_fn_t printer = silence_libbpf();
	const bool failed = hooks_load(bpf, err) || ledger_open(bpf, err) ||
			    listen_for_recorders(bpf, err) || hooks_attach(bpf, err);

	restore_libbpf(printer);
	return failed ? -1 : 0;
}

/* After a failure, @plan is a better one if there is any. */
static struct producer *try_plan(struct plan *plan, unsigned int flags,
				 const struct tv_scope *scope, struct tv_error *err)
{
	struct producer *bpf = calloc(1, sizeof(*bpf));

	if (!bpf) {
		tv_error_set(err, "BPF: %m");
		return NULL;
	}
	bpf->flags = flags;
	bpf->scope = *scope;
	bpf->plan = *plan;
	if (!start(bpf, err))
		return bpf;
	*plan = (struct plan){ bpf->attach_errno, bpf->has_fentry ? 0 : bpf->attach_errno };
	producer_close(bpf);
	return NULL;
}

static void *producer_open(unsigned int flags, const struct tv_scope *scope, struct tv_error *err)
{
	const char *const silent = why_ftrace_is_silent();
	struct plan plan = { 0 };
	struct producer *bpf;

	if (silent) {
		tv_error_set(err, "BPF: %s", silent);
		return NULL;
	}
	bpf = try_plan(&plan, flags, scope, err);
	if (!bpf && plan.has_spares)
		bpf = try_plan(&plan, flags, scope, err);
	if (!bpf)
		return NULL;
	snprintf(bpf->blank.epoch, sizeof(bpf->blank.epoch), "%08x%08x", arc4random(),
		 arc4random());
	snprintf(bpf->blank.producer, sizeof(bpf->blank.producer), "bpf");
	bpf->blank.start = time(NULL);
	bpf->blank.nr_perf_counters = TV_NR_PERF_COUNTERS;
	/* libbpf has just freed its copy of the kernel's BTF, several times all else we hold. */
	malloc_trim(0);
	return bpf;
}

static int producer_read(void *state, unsigned int flags, struct tv_counters *set,
			 struct tv_error *err)
{
	const libbpf_print_fn_t printer = silence_libbpf();
	struct producer *bpf = state;
	bool failed;

	*set = bpf->blank;
	failed = ledger_read(bpf, tv_feed_view(flags), set, err) || hooks_read(bpf, set, err);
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
