// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/job/leftovers.h"

/* Their own CPU time is the measure, so that a busy machine gives the same answer as an idle one. */
#define SETTLE_CPU_MS 200
#define SETTLE_WALL_MS 2000
#define SETTLE_STEP_MS 2

struct walk {
	const struct tv_leftovers *leftovers;
	struct tv_census census;
	pid_t *pids; /* found so far; each is visited in its turn */
	size_t nr_pids;
	pid_t living_thread; /* of the process that is being visited */
};

static void add_stranger(void *arg, pid_t pid)
{
	struct tv_leftovers *leftovers = arg;

	if (pid != leftovers->command && leftovers->nr_strangers < ARRAY_SIZE(leftovers->strangers))
		leftovers->strangers[leftovers->nr_strangers++] = pid;
}

void tv_leftovers_open(struct tv_leftovers *leftovers, pid_t command)
{
	leftovers->command = command;
	tv_proc_for_each_child(getpid(), add_stranger, leftovers);
}

static void add_process(void *arg, pid_t pid)
{
	struct walk *walk = arg;
	pid_t *pids;

	for (size_t i = 0; i < walk->leftovers->nr_strangers; i++) {
		if (walk->leftovers->strangers[i] == pid)
			return;
	}
	pids = reallocarray(walk->pids, walk->nr_pids + 1, sizeof(*pids));
	if (!pids) {
		walk->census.is_blind = true;
		return;
	}
	walk->pids = pids;
	walk->pids[walk->nr_pids++] = pid;
}

static void visit_thread(void *arg, pid_t thread)
{
	struct walk *walk = arg;
	struct tv_proc_status status;

	if (!tv_proc_read_status(thread, &status) || strchr("ZX", status.state))
		return;
	if (!walk->living_thread)
		walk->living_thread = thread;
	if (strchr("RD", status.state))
		walk->census.is_busy = true;
	tv_proc_for_each_child(thread, add_process, walk);
}

/* Returns its first living thread, or 0. */
static pid_t visit_process(struct walk *walk, pid_t pid)
{
	struct tv_census *census = &walk->census;
	struct tv_proc_status status;

	census->pid_sum += pid;
	if (!tv_proc_read_status(pid, &status))
		return 0;
	census->cpu_ticks += status.cpu_ticks;
	walk->living_thread = 0;
	tv_proc_for_each_thread(pid, visit_thread, walk);
	if (walk->living_thread && !census->nr_alive++)
		memcpy(census->name, status.name, sizeof(census->name));
	return walk->living_thread;
}

static bool has_children(void)
{
	siginfo_t info;

	return !waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT);
}

struct tv_census tv_leftovers_count(const struct tv_leftovers *leftovers, tv_proc_task_call *call,
				    void *arg)
{
	struct walk walk = { .leftovers = leftovers };

	if (has_children() && !tv_proc_for_each_child(getpid(), add_process, &walk))
		walk.census.is_blind = true;
	for (size_t i = 0; i < walk.nr_pids; i++) {
		const pid_t thread = visit_process(&walk, walk.pids[i]);

		if (thread && call)
			call(arg, thread);
	}
	free(walk.pids);
	return walk.census;
}

/*
 * A census is no snapshot: one process can wake another that was already counted as asleep. So it
 * takes two in a row that agree. A process that waits for @serve is asleep too, but not at rest.
 */
void tv_leftovers_settle(const struct tv_leftovers *leftovers, tv_leftovers_serve_call *serve,
			 void *arg)
{
	const s64 deadline = tv_clock_ms() + SETTLE_WALL_MS;
	struct tv_census now = tv_leftovers_count(leftovers, NULL, NULL);
	const u64 most_ticks = now.cpu_ticks + SETTLE_CPU_MS * sysconf(_SC_CLK_TCK) / 1000;

	while (now.pid_sum && now.cpu_ticks < most_ticks && tv_clock_ms() < deadline) {
		const struct tv_census before = now;
		const bool has_served = serve(arg, before.is_busy ? SETTLE_STEP_MS : 0);

		now = tv_leftovers_count(leftovers, NULL, NULL);
		if (!has_served && !before.is_busy && !now.is_busy &&
		    now.pid_sum == before.pid_sum && !serve(arg, 0))
			return;
	}
}
