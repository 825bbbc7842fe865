// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/job/elf.h"

static struct tv_elf_table load(const struct tv_elf *elf, u64 offset, u64 size)
{
	char *data = offset <= elf->size && size <= elf->size - offset ? malloc(size + 1) : NULL;

	if (!data || pread(elf->fd, data, size, offset) != (ssize_t)size) {
		free(data);
		return (struct tv_elf_table){ NULL, 0 };
	}
	data[size] = '\0';
	return (struct tv_elf_table){ data, size };
}

static struct tv_elf_table load_section(const struct tv_elf *elf, const Elf64_Shdr *section)
{
	if (!section)
		return (struct tv_elf_table){ NULL, 0 };
	return load(elf, section->sh_offset, section->sh_size);
}

static const Elf64_Shdr *section_at(const struct tv_elf *elf, size_t index)
{
	const Elf64_Shdr *sections = elf->sections.data;

	return index < elf->sections.size / sizeof(*sections) ? &sections[index] : NULL;
}

static const char *string_at(const struct tv_elf_table *strings, u64 offset)
{
	return offset < strings->size ? (const char *)strings->data + offset : "";
}

bool tv_elf_open(struct tv_elf *elf, int fd)
{
	const Elf64_Ehdr *header = &elf->header;
	struct stat status;

	*elf = (struct tv_elf){ .fd = fd };
	if (fstat(fd, &status) || pread(fd, &elf->header, sizeof(*header), 0) != sizeof(*header) ||
	    memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
	    header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB)
		return false;
	elf->size = status.st_size;
	elf->sections = load(elf, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
	elf->section_names = load_section(elf, section_at(elf, header->e_shstrndx));
	return true;
}

void tv_elf_close(struct tv_elf *elf)
{
	free(elf->section_names.data);
	free(elf->sections.data);
}

const Elf64_Shdr *tv_elf_section(const struct tv_elf *elf, const char *name)
{
	const Elf64_Shdr *section;

	for (size_t i = 0; (section = section_at(elf, i)); i++) {
		if (!strcmp(string_at(&elf->section_names, section->sh_name), name))
			return section;
	}
	return NULL;
}

/* Loads a section and the strings that it refers to. */
static struct tv_elf_table load_linked(const struct tv_elf *elf, const char *name,
				       struct tv_elf_table *strings)
{
	const Elf64_Shdr *section = tv_elf_section(elf, name);

	*strings = load_section(elf, section ? section_at(elf, section->sh_link) : NULL);
	return load_section(elf, section);
}

void tv_elf_soname(const struct tv_elf *elf, char *soname, size_t size)
{
	struct tv_elf_table strings, dynamic = load_linked(elf, ".dynamic", &strings);
	const Elf64_Dyn *entries = dynamic.data;

	for (size_t i = 0; i < dynamic.size / sizeof(*entries); i++) {
		if (entries[i].d_tag == DT_SONAME)
			snprintf(soname, size, "%s", string_at(&strings, entries[i].d_un.d_val));
	}
	free(dynamic.data);
	free(strings.data);
}

bool tv_elf_is_library(const struct tv_elf *elf)
{
	const struct tv_elf_table dynamic = load_section(elf, tv_elf_section(elf, ".dynamic"));
	const Elf64_Dyn *entries = dynamic.data;
	bool is_library =
		elf->header.e_type == ET_DYN && entries && !tv_elf_section(elf, ".interp");

	for (size_t i = 0; is_library && i < dynamic.size / sizeof(*entries); i++)
		is_library = entries[i].d_tag != DT_FLAGS_1 || !(entries[i].d_un.d_val & DF_1_PIE);
	free(dynamic.data);
	return is_library;
}

static bool locate(const struct tv_elf *elf, const Elf64_Sym *symbol, u64 *offset)
{
	const Elf64_Shdr *section = section_at(elf, symbol->st_shndx);

	if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || !section ||
	    !(section->sh_flags & SHF_EXECINSTR) ||
	    symbol->st_value - section->sh_addr >= section->sh_size)
		return false;
	*offset = symbol->st_value - section->sh_addr + section->sh_offset;
	if (elf->header.e_machine == EM_PPC64)
		*offset += PPC64_LOCAL_ENTRY_OFFSET(symbol->st_other);
	return *offset < elf->size;
}

void tv_elf_functions(const struct tv_elf *elf, const char *section, struct tv_elf_functions *out)
{
	const struct tv_elf_table table = load_linked(elf, section, &out->names);
	const Elf64_Sym *symbols = table.data;
	const size_t nr_symbols = table.size / sizeof(*symbols);

	out->nr = 0;
	out->list = calloc(nr_symbols + 1, sizeof(*out->list));
	for (size_t i = 0; out->list && i < nr_symbols; i++) {
		struct tv_elf_function *function = &out->list[out->nr];

		function->name = string_at(&out->names, symbols[i].st_name);
		function->is_local = ELF64_ST_BIND(symbols[i].st_info) == STB_LOCAL;
		out->nr += locate(elf, &symbols[i], &function->offset);
	}
	free(table.data);
}

void tv_elf_functions_free(struct tv_elf_functions *functions)
{
	free(functions->names.data);
	free(functions->list);
}

bool tv_elf_has_string(const struct tv_elf *elf, const char *text, size_t len)
{
	const Elf64_Shdr *constants = tv_elf_section(elf, ".rodata");
	const bool has_sections = elf->sections.size;
	u64 offset = constants ? constants->sh_offset : 0;
	u64 left = constants ? constants->sh_size : has_sections ? 0 : elf->size;
	char chunk[64 << 10];
	ssize_t size;

	/* Chunks overlap, so that a match and its NUL lie whole in one of them. */
	while ((size = pread(elf->fd, chunk, MIN(left, sizeof(chunk)), offset)) > (ssize_t)len) {
		const char *last = chunk + size - 1;

		for (const char *at = chunk; (at = memmem(at, last - at, text, len)); at++) {
			if (!at[len])
				return true;
		}
		offset += size - len;
		left -= size - len;
	}
	return false;
}
