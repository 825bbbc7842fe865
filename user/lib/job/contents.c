// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/job/audit.h"
#include "lib/job/contents.h"
#include "lib/job/elf.h"

/*
 * An error message of each library, by which a stripped copy is known. The full stop is no part
 * of it, and keeps tracevet itself from matching.
 */
#define LIBIPT_MESSAGE "trace stream does not match query."
#define CUDART_MESSAGE "CUDA driver version is insufficient for CUDA runtime version."

#define CUDART_SONAME "libcudart"

static bool has_message(const struct tv_elf *elf, const char *message)
{
	return tv_elf_has_string(elf, message, strlen(message) - 1);
}

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static bool defines(const struct tv_elf_functions *functions, const char *name)
{
	for (size_t i = 0; i < functions->nr; i++) {
		if (!strcmp(functions->list[i].name, name))
			return true;
	}
	return false;
}

static bool defines_decoder(const struct tv_elf_functions *functions)
{
	for (size_t i = 0; i < functions->nr; i++) {
		const char *name = functions->list[i].name;

		for (int call = 0; starts_with(name, "pt_") && call < TV_IPT_NR_CALLS; call++) {
			if (!strcmp(name, tv_ipt_call_name(call)))
				return true;
		}
	}
	return false;
}

static enum tv_libipt find_libipt(const struct tv_elf *elf, const char *soname,
				  const struct tv_elf_functions *functions)
{
	if (defines_decoder(functions))
		return starts_with(soname, TV_LIBIPT_SONAME) ? TV_LIBIPT_SHARED : TV_LIBIPT_STATIC;
	return has_message(elf, LIBIPT_MESSAGE) ? TV_LIBIPT_STATIC : TV_LIBIPT_NONE;
}

static bool is_public(const char *name)
{
	return starts_with(name, "cuda") && isupper((unsigned char)name[4]);
}

/* The static runtime's own helpers, as each generation names them. */
static bool is_internal(const char *name)
{
	return starts_with(name, "libcudart_static_") || starts_with(name, "__cudart") ||
	       starts_with(name, "_ZN6cudart");
}

/* `strip -x` leaves the global symbols, which are only some of the calls. */
static bool has_whole_static_runtime(const struct tv_elf_functions *functions)
{
	for (size_t i = 0; i < functions->nr; i++) {
		if (functions->list[i].is_local && is_internal(functions->list[i].name))
			return true;
	}
	return false;
}

/*
 * For <<<...>>> nvcc pushes a configuration, pops it and launches, stopping at the first failure.
 * Its __cudaLaunchKernel() goes through cudaLaunchKernel(), and its other calls only prepare that.
 */
static bool returns_new_error(const char *name)
{
	static const char *const others[] = {
		"cudaGetLastError",   "cudaPeekAtLastError",   "cudaGetErrorName",
		"cudaGetErrorString", "cudaCreateChannelDesc",
	};

	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		if (!strcmp(name, others[i]))
			return false;
	}
	/* A name with a dot is a piece that the compiler split off, and is not called. */
	return (is_public(name) && !strchr(name, '.')) ||
	       !strcmp(name, "__cudaPushCallConfiguration") ||
	       !strcmp(name, "__cudaPopCallConfiguration");
}

static int compare_offsets(const void *left, const void *right)
{
	const struct tv_elf_function *a = left, *b = right;

	return a->offset != b->offset ? (a->offset < b->offset ? -1 : 1) : strcmp(a->name, b->name);
}

static void add_call(struct tv_contents *contents, const struct tv_elf_function *function)
{
	struct tv_cuda_call *call = &contents->calls[contents->nr_calls];

	if (!returns_new_error(function->name) || function->offset > UINT32_MAX ||
	    (contents->nr_calls && call[-1].offset == function->offset))
		return;
	call->offset = function->offset;
	snprintf(call->name, sizeof(call->name), "%s", function->name);
	contents->nr_calls++;
}

/*
 * A program may have a cudaCheck() of its own, which returns anything. The static runtime is one
 * block of code that begins and ends with internal functions, so only what lies between two of
 * those, with nothing foreign beside it, is taken.
 */
static void add_static_calls(struct tv_contents *contents, const struct tv_elf_functions *functions)
{
	const struct tv_elf_function *pending = NULL;

	for (size_t i = 0; i < functions->nr; i++) {
		const struct tv_elf_function *function = &functions->list[i];

		if (is_internal(function->name)) {
			while (pending && pending < function)
				add_call(contents, pending++);
			pending = function;
		} else if (!is_public(function->name) && !starts_with(function->name, "__cuda")) {
			pending = NULL;
		}
	}
}

static void list_calls(struct tv_contents *contents, struct tv_elf_functions *functions,
		       bool shared)
{
	size_t most = 1;

	for (size_t i = 0; i < functions->nr; i++)
		most += returns_new_error(functions->list[i].name);
	contents->calls = calloc(most, sizeof(*contents->calls));
	if (!contents->calls || !functions->nr)
		return;
	qsort(functions->list, functions->nr, sizeof(*functions->list), compare_offsets);
	if (!shared)
		add_static_calls(contents, functions);
	for (size_t i = 0; shared && i < functions->nr; i++)
		add_call(contents, &functions->list[i]);
}

static enum tv_cudart find_cudart(struct tv_contents *contents, const struct tv_elf *elf,
				  const char *soname, struct tv_elf_functions *functions)
{
	const bool shared = starts_with(soname, CUDART_SONAME);

	if (shared || has_whole_static_runtime(functions))
		list_calls(contents, functions, shared);
	if (!contents->nr_calls)
		return has_message(elf, CUDART_MESSAGE) ? TV_CUDART_STRIPPED : TV_CUDART_NONE;
	if (defines(functions, "cudaConfigureCall") &&
	    !defines(functions, "__cudaRegisterFatBinaryEnd"))
		return TV_CUDART_OLD;
	return TV_CUDART_PROBEABLE;
}

void tv_contents_guess(struct tv_contents *contents, const char *name, unsigned int wanted)
{
	const char *base = basename(name);

	*contents = (struct tv_contents){ .is_library = strstr(base, ".so") };
	if (!contents->is_library)
		return;
	if (wanted & TV_WANT_LIBIPT && starts_with(base, TV_LIBIPT_SONAME))
		contents->libipt = TV_LIBIPT_SHARED;
	if (wanted & TV_WANT_CUDART && starts_with(base, CUDART_SONAME))
		contents->cudart = TV_CUDART_PROBEABLE;
}

void tv_contents_read(struct tv_contents *contents, int fd, const char *name, unsigned int wanted)
{
	struct tv_elf_functions functions;
	char soname[NAME_MAX + 1];
	struct tv_elf elf;

	if (!tv_elf_open(&elf, fd)) {
		tv_contents_guess(contents, name, wanted);
		return;
	}
	*contents = (struct tv_contents){ .is_library = tv_elf_is_library(&elf) };
	snprintf(soname, sizeof(soname), "%s", basename(name));
	tv_elf_soname(&elf, soname, sizeof(soname));
	tv_elf_functions(&elf, tv_elf_section(&elf, ".symtab") ? ".symtab" : ".dynsym", &functions);
	if (wanted & TV_WANT_LIBIPT)
		contents->libipt = find_libipt(&elf, soname, &functions);
	if (wanted & TV_WANT_CUDART)
		contents->cudart = find_cudart(contents, &elf, soname, &functions);
	contents->has_loader = tv_elf_section(&elf, ".interp");
	contents->is_go =
		tv_elf_section(&elf, ".go.buildinfo") || tv_elf_section(&elf, ".note.go.buildid");
	tv_elf_functions_free(&functions);
	tv_elf_close(&elf);
}

void tv_contents_free(struct tv_contents *contents)
{
	free(contents->calls);
}
