// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* deny_perf ERRNO|kill COMMAND...: runs the command under a seccomp filter, as containers do. */
#include <err.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <tracevet/types.h>

/* An errno of 0 makes a filter that lets perf_event_open through. */
static u32 action_of(const char *word)
{
	const u32 error = strtoul(word, NULL, 10);

	if (!strcmp(word, "kill"))
		return SECCOMP_RET_KILL_PROCESS;
	return error ? SECCOMP_RET_ERRNO | error : SECCOMP_RET_ALLOW;
}

int main(int argc, char **argv)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, argc > 1 ? action_of(argv[1]) : 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	const struct sock_fprog program = { ARRAY_SIZE(filter), filter };

	if (argc < 3)
		errx(2, "usage: deny_perf ERRNO|kill COMMAND...");
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
		err(2, "seccomp");
	execvp(argv[2], argv + 2);
	err(2, "%s", argv[2]);
}
