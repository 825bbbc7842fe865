/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The little of ELF that tells what a program contains. It reads and never maps, since the job
 * may be rewriting the file. Whatever is malformed reads as absent.
 */
#ifndef TV_JOB_ELF_H
#define TV_JOB_ELF_H

#include <elf.h>

#include <tracevet/types.h>

struct tv_elf_table {
	void *data; /* followed by a NUL */
	size_t size;
};

struct tv_elf {
	int fd;
	u64 size;
	Elf64_Ehdr header;
	struct tv_elf_table sections, section_names;
};

struct tv_elf_function {
	const char *name;
	u64 offset; /* in the file, of the instruction that every call reaches */
	bool is_local;
};

struct tv_elf_functions {
	struct tv_elf_function *list;
	size_t nr;
	struct tv_elf_table names;
};

/* Returns false unless @fd is a 64-bit, little-endian ELF file. @fd stays the caller's. */
bool tv_elf_open(struct tv_elf *elf, int fd);
void tv_elf_close(struct tv_elf *elf);

const Elf64_Shdr *tv_elf_section(const struct tv_elf *elf, const char *name);

/* Leaves @soname alone where the file has none. */
void tv_elf_soname(const struct tv_elf *elf, char *soname, size_t size);

/* Whether it is a shared library. A position-independent program has the same type, and is not. */
bool tv_elf_is_library(const struct tv_elf *elf);

/* The functions that the symbol table in @section defines. */
void tv_elf_functions(const struct tv_elf *elf, const char *section, struct tv_elf_functions *out);
void tv_elf_functions_free(struct tv_elf_functions *functions);

/* Whether a string constant ends in the first @len bytes of @text. */
bool tv_elf_has_string(const struct tv_elf *elf, const char *text, size_t len);

#endif
