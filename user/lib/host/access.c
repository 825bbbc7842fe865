// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Whether this user may open perf events at all, and which registers they can sample. */
#include <errno.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/sysfs.h"
#include "lib/host/trials.h"
#include "lib/regs/regs.h"

#define SAMPLE_PERIOD 1000000

int tv_open_own_event(struct perf_event_attr *attr, int cpu)
{
	long fd;

	attr->size = sizeof(*attr);
	attr->disabled = 1;
	attr->exclude_kernel = 1;
	attr->exclude_hv = 1;
	fd = syscall(SYS_perf_event_open, attr, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

int tv_open_dummy_event(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY };

	return tv_open_own_event(&attr, -1);
}

static u64 status_field(const char *status, const char *key)
{
	const char *line = strstr(status, key);

	return line ? strtoull(line + strlen(key), NULL, 16) : 0;
}

/*
 * The kernel refuses unknown flags with EINVAL before it looks at permissions, so any other answer
 * is a filter's. A filter may kill the caller instead, so the caller is a child.
 */
static int ask_filter(void)
{
	int *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
			   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int answer;
	pid_t child;

	if (shared == MAP_FAILED)
		return 0;
	child = fork();
	if (!child) {
		prctl(PR_SET_DUMPABLE, 0);
		*shared = TV_KILLED;
		syscall(SYS_perf_event_open, NULL, 0, -1, -1, ~0UL);
		*shared = errno == EINVAL ? 0 : errno;
		_exit(0);
	}
	if (child > 0)
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	answer = *shared;
	munmap(shared, sizeof(*shared));
	return answer;
}

static void read_credentials(struct tv_host_access *access)
{
	char text[16384];
	u64 caps;

	access->paranoid = tv_sysfs_number("/proc/sys/kernel/perf_event_paranoid", 2);
	access->paranoid = MAX(access->paranoid, -1); /* the lower levels mean the same */
	access->user_namespace = tv_sysfs_read(text, sizeof(text), "/proc/self/uid_map") &&
				 !strstr(text, "4294967295");
	tv_sysfs_read(access->security_label, sizeof(access->security_label),
		      "/proc/self/attr/current");
	tv_sysfs_read(text, sizeof(text), "/proc/self/status");
	caps = status_field(text, "\nCapEff:");
	if (access->user_namespace) {
		access->namespace_caps = (caps >> CAP_SYS_ADMIN | caps >> CAP_PERFMON) & 1;
		caps = 0;
	}
	access->cap_sys_admin = caps >> CAP_SYS_ADMIN & 1;
	access->cap_perfmon = caps >> CAP_PERFMON & 1;
	access->cap_ipc_lock = caps >> CAP_IPC_LOCK & 1;
	if (status_field(text, "\nSeccomp:"))
		access->filter_errno = ask_filter();
}

/* The registers that only a PMU has are taken at its interrupt. */
static bool can_sample(struct perf_event_attr attr, u64 mask)
{
	int fd;

	attr.sample_period = SAMPLE_PERIOD;
	if (attr.type == PERF_TYPE_SOFTWARE) {
		attr.sample_type = PERF_SAMPLE_REGS_USER;
		attr.sample_regs_user = mask;
	} else {
		attr.sample_type = PERF_SAMPLE_REGS_INTR;
		attr.sample_regs_intr = mask;
	}
	fd = tv_open_own_event(&attr, -1);
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

/* Which of the registers in @wanted an event like @attr takes. */
static u64 sampled_regs(struct perf_event_attr attr, const struct tv_regs *regs, u64 wanted)
{
	u64 found = 0;

	for (u64 bits; wanted; wanted &= ~bits) {
		bits = tv_reg_mask(regs, regs->names[__builtin_ctzll(wanted)]);
		if (can_sample(attr, bits))
			found |= bits;
	}
	return found;
}

static void find_registers(struct tv_host_access *access, const char *machine)
{
	const struct perf_event_attr clock = { .type = PERF_TYPE_SOFTWARE };
	struct perf_event_attr cycles = { .type = PERF_TYPE_HARDWARE, .precise_ip = 1 };
	const struct tv_regs *regs = tv_regs_of(machine);

	if (!regs)
		return;
	access->regs = sampled_regs(clock, regs, tv_reg_mask_of_all(regs));
	/* x86 has its XMM registers only in precise samples, which other PMUs refuse. */
	cycles.precise_ip = can_sample(cycles, 1);
	if (cycles.precise_ip || can_sample(cycles, 1))
		access->pmu_regs =
			sampled_regs(cycles, regs, tv_reg_mask_of_all(regs) & ~access->regs);
}

/* One event stays open throughout, or the kernel would patch its code for each of the others. */
void tv_host_try_registers(struct tv_host *host)
{
	const int fd = tv_host_may_open(host) ? tv_open_dummy_event() : -1;

	if (fd < 0)
		return;
	find_registers(&host->access, host->system.machine);
	close(fd);
}

void tv_host_try_access(struct tv_host *host)
{
	struct tv_host_access *access = &host->access;
	int fd;

	read_credentials(access);
	if (access->filter_errno)
		return;
	fd = tv_open_dummy_event();
	if (fd < 0)
		access->open_errno = -fd;
	else
		close(fd);
}
