// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <signal.h>

#include "cli/sigbus.h"

static struct tv_file_map map;

static void on_sigbus(int sig, siginfo_t *info, void *context __attribute__((unused)))
{
	if (!tv_file_map_absorb(&map, info->si_addr)) {
		signal(sig, SIG_DFL);
		raise(sig);
	}
}

struct tv_file_map *cli_file_map(void)
{
	const struct sigaction action = { .sa_sigaction = on_sigbus, .sa_flags = SA_SIGINFO };

	sigaction(SIGBUS, &action, NULL);
	return &map;
}
