// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Prints each way in which a process can learn what it is, and what it was started with. */
#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

static void print_strings(const char *label, const char *path)
{
	FILE *file = fopen(path, "re");
	char *string = NULL;
	size_t room;

	if (!file)
		err(2, "%s", path);
	while (getdelim(&string, &room, '\0', file) > 0) {
		if (*string)
			printf("%s %s\n", label, string);
	}
	free(string);
	fclose(file);
}

/* As Go's runtime finds it: after the environment. */
static void print_vector(const Elf64_auxv_t *entry)
{
	for (; entry->a_type != AT_NULL; entry++) {
		if (entry->a_type == AT_EXECFN)
			printf("vector %s\n", (const char *)entry->a_un.a_val);
	}
}

int main(int argc, char **argv)
{
	char exe[PATH_MAX], **variable;

	print_strings("comm", "/proc/self/comm");
	print_strings("cmdline", "/proc/self/cmdline");
	print_strings("raw", "/proc/self/environ");
	printf("exe %s\n", realpath("/proc/self/exe", exe) ? exe : "?");
	printf("execfn %s\n", (const char *)getauxval(AT_EXECFN));
	for (int i = 0; i < argc; i++)
		printf("argument '%s'\n", argv[i]);
	for (variable = environ; *variable; variable++)
		puts(*variable);
	print_vector((const Elf64_auxv_t *)(variable + 1));
	return 0;
}
