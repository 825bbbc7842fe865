// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * With an auditor, glibc sizes static TLS before it has seen the program's libraries. They have to
 * fit into a spare 1.5 KiB, so one such as jemalloc or ThreadSanitizer fails to load. Only a tunable
 * widens that, at the cost of every thread's stack; so just the process that needs it starts again,
 * before any of its code has run. It then gets back the name and the environment that it had.
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "plugins/audit/object.h"
#include "plugins/audit/tls.h"

#define SPARE_BYTES 1024 /* what we dare take of it */
#define STATIC_ALIGN 64 /* anything stricter is dynamic TLS, or fails whatever the room */
#define NAME_SIZE 16 /* of a process */

/* glibc reads every variable of this name, and the last one counts. */
#define TUNABLE "glibc.rtld.optional_static_tls="
#define TUNABLES_VARIABLE "GLIBC_TUNABLES=" TUNABLE

/* What the second start has to know of the first: "GRANTED NAME_LENGTH NAME" and AT_EXECFN. */
#define RESTART_VARIABLE "TRACEVET_RESTART="

static char **arguments;
static size_t nr_variables;
static size_t needed, granted;

static void restore_execfn(Elf64_auxv_t *entry, const char *given)
{
	static char kept[PATH_MAX + 32];

	snprintf(kept, sizeof(kept), "%s", given);
	for (; entry->a_type != AT_NULL; entry++) {
		if (entry->a_type == AT_EXECFN)
			entry->a_un.a_val = (uintptr_t)kept;
	}
}

static void restore_identity(const char *text, Elf64_auxv_t *vector)
{
	char name[NAME_SIZE], *rest;
	int len;

	granted = strtoul(text, &rest, 10);
	len = strtoul(rest, &rest, 10);
	rest += *rest == ' ';
	snprintf(name, sizeof(name), "%.*s", len, rest);
	prctl(PR_SET_NAME, name);
	restore_execfn(vector, rest + strlen(name));
}

/*
 * Some programs look for the auxiliary vector right after the environment's NULL. So the two slots
 * that we give up become an entry of it:
 *
 *	..., RESTART, TUNABLES,  NULL, the vector
 *	..., NULL,    AT_IGNORE, 0,    the vector
 */
static void undo_restart(char **ours)
{
	/* /proc/PID/environ shows the strings themselves, which end where this one begins. */
	const char *end = (const char *)getauxval(AT_EXECFN);

	restore_identity(ours[0] + strlen(RESTART_VARIABLE), (Elf64_auxv_t *)&ours[3]);
	if (ours[0] > arguments[0] && ours[0] < end)
		memset(ours[0], 0, end - ours[0]);
	ours[0] = NULL;
	ours[1] = (char *)AT_IGNORE;
}

static void __attribute__((constructor)) remember_start(int argc, char **argv)
{
	(void)argc;
	arguments = argv;
	while (environ[nr_variables])
		nr_variables++;
	if (nr_variables < 2 ||
	    strncmp(environ[nr_variables - 2], RESTART_VARIABLE, strlen(RESTART_VARIABLE)) != 0)
		return;
	nr_variables -= 2;
	undo_restart(&environ[nr_variables]);
}

/* The name that it was executed by is what a tracer expects to see, but may be a script's. */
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
	const size_t room = needed + SPARE_BYTES + users_share();
	char **variables = calloc(nr_variables + 3, sizeof(*variables));
	char restart[PATH_MAX + 128], tunables[sizeof(TUNABLES_VARIABLE) + 20],
		name[NAME_SIZE] = "";

	if (!variables)
		return;
	prctl(PR_GET_NAME, name);
	snprintf(restart, sizeof(restart), RESTART_VARIABLE "%zu %zu %s%s", room, strlen(name),
		 name, (const char *)getauxval(AT_EXECFN));
	snprintf(tunables, sizeof(tunables), TUNABLES_VARIABLE "%zu", room);
	memcpy(variables, environ, nr_variables * sizeof(*variables));
	variables[nr_variables] = restart;
	variables[nr_variables + 1] = tunables;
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
