// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* cpudump FORMAT CPUS: prints a made-up machine, whose four core types take turns in pairs. */
#include <err.h>

#include "machine.h"

int main(int argc, char **argv)
{
	struct kind kinds[MACHINE_MAX_KINDS];
	enum format format = FORMAT_CPUID_R;
	u64 seed = 1;

	while (argc == 3 && format < NR_FORMATS && strcmp(argv[1], format_names[format]) != 0)
		format++;
	if (argc != 3 || format == NR_FORMATS)
		errx(2, "usage: cpudump FORMAT CPUS");

	make_kinds(kinds, format, &seed);
	for (u32 cpu = 0, count = strtoul(argv[2], NULL, 10); cpu < count; cpu++)
		write_cpu(stdout, format, cpu, &kinds[cpu / 2 % MACHINE_MAX_KINDS]);
	return 0;
}
