// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * With an auditor, glibc sizes static TLS before it has seen the program's libraries. They have to
 * fit into a spare 1.5 KiB, so one such as jemalloc or ThreadSanitizer fails to load. Only a tunable
 * widens that, at the cost of every thread's stack; so just the process that needs it starts again,
 * before any of its code has run, and the tunable is taken away before its children could inherit it.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "audit/object.h"
#include "audit/tls.h"

#define SPARE_BYTES 1024 /* what we dare take of it */
#define STATIC_ALIGN 64 /* anything stricter is dynamic TLS, or fails whatever the room */

/* glibc reads every variable of this name, and passes over a tunable that it does not know. */
#define TUNABLE "glibc.rtld.optional_static_tls="
#define OUR_VARIABLE "GLIBC_TUNABLES=tracevet=1:" TUNABLE

static char **arguments;
static size_t nr_variables;
static size_t needed, granted;

static void __attribute__((constructor)) remember_start(int argc, char **argv)
{
	(void)argc;
	arguments = argv;
	while (environ[nr_variables])
		nr_variables++;
	if (nr_variables < 2 ||
	    strncmp(environ[nr_variables - 1], OUR_VARIABLE, strlen(OUR_VARIABLE)) != 0)
		return;
	granted = strtoul(environ[--nr_variables] + strlen(OUR_VARIABLE), NULL, 10);
	/* Not NULL, because some programs look for the auxiliary vector right after the first. */
	environ[nr_variables] = (char *)"TRACEVET_TLS=1";
}

/* The name that it was executed by keeps the process's name, but may be a script's. */
static const char *path_to_execute(void)
{
	const char *given = (const char *)getauxval(AT_EXECFN), *self = "/proc/self/exe";
	struct stat a, b;

	if (!stat(given, &a) && !stat(self, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino)
		return given;
	return self;
}

/* What the user has asked for is meant for later dlopen() calls, and comes on top. */
static size_t users_share(void)
{
	const char *tunables = getenv("GLIBC_TUNABLES");
	const char *found = tunables ? strstr(tunables, TUNABLE) : NULL;

	return found ? strtoul(found + strlen(TUNABLE), NULL, 0) : 0;
}

static void start_again(void)
{
	char **variables = calloc(nr_variables + 2, sizeof(*variables));
	char variable[sizeof(OUR_VARIABLE) + 20];

	if (!variables)
		return;
	snprintf(variable, sizeof(variable), OUR_VARIABLE "%zu",
		 needed + SPARE_BYTES + users_share());
	memcpy(variables, environ, nr_variables * sizeof(*variables));
	variables[nr_variables] = variable;
	execve(path_to_execute(), arguments, variables);
	free(variables);
}

void tls_make_room(const struct link_map *map)
{
	const Elf64_Phdr *tls = object_segment(map, PT_TLS, NULL);

	if (!tls || tls->p_align > STATIC_ALIGN)
		return;
	needed += tls->p_memsz + tls->p_align;
	/* With no base, the loader was run as a program, and has eaten its own arguments. */
	if (needed > granted + SPARE_BYTES && getauxval(AT_BASE))
		start_again();
}
