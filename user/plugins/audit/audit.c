// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The LD_AUDIT shim: tells `tracevet run` of each file that a process loads, before any of it runs.
 * It has a link namespace and a libc of its own, so the program's errno and heap are untouched.
 */
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/plugin.h"
#include "lib/job/audit.h"
#include "plugins/audit/ipt.h"
#include "plugins/audit/object.h"
#include "plugins/audit/tls.h"
#include "plugins/audit/unwind.h"

typedef int atfork_call(void (*prepare)(void), void (*parent)(void), void (*child)(void),
			void *dso);

/* A copy, because programs overwrite their environment to set their title. */
static char socket_name[sizeof(((struct sockaddr_un *)0)->sun_path)];

static struct tv_audit_counts *counts; /* once this process has a library that is watched */
static const struct link_map *program_libc, *program_libgcc;
static bool has_started; /* the loader is done with the libraries that the program starts with */
static bool has_reached_main, has_wrapped;

/* The probed CUDA runtimes that this process has loaded. */
static u32 runtimes[1024];
static size_t nr_runtimes;

static void remember_runtime(u32 runtime)
{
	for (size_t i = 0; i < nr_runtimes; i++) {
		if (runtimes[i] == runtime)
			return;
	}
	if (nr_runtimes < ARRAY_SIZE(runtimes))
		runtimes[nr_runtimes++] = runtime;
}

static bool tell(struct tv_audit_message message)
{
	int none;

	return tv_audit_ask(socket_name, &message, -1, &none);
}

/* Probes belong to a process, so a child has to ask for its own. */
static void announce_fork(void)
{
	for (size_t i = 0; i < nr_runtimes; i++) {
		if (tell((struct tv_audit_message){ .type = TV_AUDIT_FORKED,
						    .runtime = runtimes[i] }))
			continue;
		if (counts)
			__atomic_fetch_add(&counts->unprobed_forks, 1, __ATOMIC_RELAXED);
		return;
	}
}

static void map_counts(int fd)
{
	void *shared;

	if (counts)
		return;
	shared = mmap(NULL, sizeof(*counts), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (shared == MAP_FAILED)
		return;
	counts = shared;
	ipt_count_into(counts->ipt);
}

static bool send_file(const char *path, enum tv_audit_type type)
{
	const int file = open(path, O_RDONLY | O_CLOEXEC);
	struct tv_audit_message message = { .type = type };
	int shared;

	if (file < 0 || !tv_audit_ask(socket_name, &message, file, &shared))
		return false;
	if (message.runtime)
		remember_runtime(message.runtime);
	if (shared >= 0) {
		map_counts(shared);
		close(shared);
	}
	return true;
}

static void announce_file(const struct link_map *map, const char *path, enum tv_audit_type type)
{
	const bool sent = send_file(path, type);

	if (type == TV_AUDIT_LOADED_LIBIPT && !counts)
		tell((struct tv_audit_message){ .type = TV_AUDIT_UNCOUNTED });
	else if (!sent)
		tell((struct tv_audit_message){ .type = TV_AUDIT_UNSENT,
						.address = (uintptr_t)map->l_ld });
}

/* Returning 0 unloads the shim. */
TV_EXPORT unsigned int la_version(unsigned int version)
{
	const char *name = getenv(TV_AUDIT_SOCKET);

	if (!name)
		return 0;
	strncpy(socket_name, name, sizeof(socket_name) - 1);
	return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* With no base, the executable is the loader itself, which was given the program's name. */
static const char *program_path(void)
{
	return getauxval(AT_BASE) ? "/proc/self/exe" : (const char *)getauxval(AT_EXECFN);
}

static void allow_exceptions(void)
{
	if (has_wrapped && has_reached_main && program_libgcc)
		unwind_introduce(program_libgcc);
}

/* NOLINTBEGIN(readability-non-const-parameter): <link.h> declares these. */
TV_EXPORT unsigned int la_objopen(struct link_map *map, Lmid_t lmid, uintptr_t *cookie)
{
	const char *soname = object_soname(map);

	(void)cookie;
	if (!*map->l_name) {
		announce_file(map, program_path(), TV_AUDIT_LOADED);
	} else if (lmid == LM_ID_BASE && !strcmp(soname, LIBC_SO)) {
		program_libc = map;
	} else if (strchr(map->l_name, '/') && strcmp(soname, LD_SO) != 0) {
		const bool is_libipt = ipt_wrap(map);

		announce_file(map, map->l_name,
			      is_libipt ? TV_AUDIT_LOADED_LIBIPT : TV_AUDIT_LOADED);
		if (!has_started)
			tls_make_room(map);
		if (!has_started && lmid == LM_ID_BASE && !strcmp(soname, LIBGCC_S_SO))
			program_libgcc = map;
		has_wrapped |= is_libipt;
		allow_exceptions();
	}
	return 0;
}

TV_EXPORT void la_activity(uintptr_t *cookie, unsigned int flag)
{
	(void)cookie;
	if (flag == LA_ACT_CONSISTENT)
		has_started = true;
}

/* A cookie starts out as the object's link map. */
TV_EXPORT unsigned int la_objclose(uintptr_t *cookie)
{
	ipt_forget((const struct link_map *)*cookie);
	return 0;
}

/* Runs before main(). pthread_atfork() here would reach the shim's libc, which never forks. */
TV_EXPORT void la_preinit(uintptr_t *cookie)
{
	atfork_call *atfork =
		program_libc ? object_function(program_libc, "__register_atfork") : NULL;

	(void)cookie;
	if (atfork)
		atfork(NULL, NULL, announce_fork, NULL);
	has_reached_main = true;
	allow_exceptions();
}
/* NOLINTEND(readability-non-const-parameter) */
