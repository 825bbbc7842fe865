// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include "plugins/audit/object.h"

static const Elf64_Dyn *find_entry(const struct link_map *map, s64 tag)
{
	for (const Elf64_Dyn *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == tag)
			return entry;
	}
	return NULL;
}

/* The loader has made the address absolute, unless the dynamic section is read-only. */
static void *find_table(const struct link_map *map, s64 tag)
{
	const Elf64_Dyn *entry = find_entry(map, tag);

	if (!entry)
		return NULL;
	return (void *)(entry->d_un.d_ptr + (entry->d_un.d_ptr < map->l_addr ? map->l_addr : 0));
}

const char *object_soname(const struct link_map *map)
{
	const Elf64_Dyn *soname = find_entry(map, DT_SONAME);
	const char *strings = find_table(map, DT_STRTAB);

	return soname && strings ? strings + soname->d_un.d_val : "";
}

/* Only the hash tables tell: the GNU one by where the chain of its last bucket ends. */
static u32 count_symbols(const struct link_map *map)
{
	const u32 *classic = find_table(map, DT_HASH);
	const struct {
		u32 nr_buckets, first_symbol, nr_filters, shift;
		u64 filters[];
	} *gnu = find_table(map, DT_GNU_HASH);
	const u32 *buckets, *chains;
	u32 last = 0;

	if (!gnu)
		return classic ? classic[1] : 0;
	buckets = (const u32 *)(gnu->filters + gnu->nr_filters);
	chains = buckets + gnu->nr_buckets;
	for (u32 i = 0; i < gnu->nr_buckets; i++)
		last = buckets[i] > last ? buckets[i] : last;
	if (last < gnu->first_symbol)
		return 0;
	while (!(chains[last - gnu->first_symbol] & 1))
		last++;
	return last + 1;
}

static Elf64_Sym *find_symbol(const struct link_map *map, const char *name)
{
	Elf64_Sym *symbol = find_table(map, DT_SYMTAB);
	const char *strings = find_table(map, DT_STRTAB);

	for (u32 left = symbol && strings ? count_symbols(map) : 0; left; left--, symbol++) {
		if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
		    !strcmp(strings + symbol->st_name, name))
			return symbol;
	}
	return NULL;
}

void *object_function(const struct link_map *map, const char *name)
{
	const Elf64_Sym *symbol = find_symbol(map, name);

	return symbol ? (void *)(map->l_addr + symbol->st_value) : NULL;
}

const Elf64_Phdr *object_segment(const struct link_map *map, u32 type, const void *address)
{
	const Elf64_Phdr *segment;

	for (int left = dlinfo((void *)map, RTLD_DI_PHDR, &segment); left > 0; left--, segment++) {
		if (segment->p_type == type &&
		    (!address ||
		     (uintptr_t)address - map->l_addr - segment->p_vaddr < segment->p_memsz))
			return segment;
	}
	return NULL;
}

static int protection_of(const Elf64_Phdr *segment)
{
	return PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
	       (segment->p_flags & PF_X ? PROT_EXEC : 0);
}

/*
 * la_symbind() would see calls through the PLT and dlsym() only. It misses function pointers and
 * code built with -fno-plt, as Rust is; a changed symbol reaches them all.
 */
bool object_redirect(const struct link_map *map, const char *name, const void *target)
{
	Elf64_Sym *symbol = find_symbol(map, name);
	const Elf64_Phdr *segment = object_segment(map, PT_LOAD, symbol);
	char *page = (char *)((uintptr_t)symbol & -(uintptr_t)getpagesize());
	const size_t size = (char *)(symbol + 1) - page;

	if (!symbol || !segment || mprotect(page, size, PROT_READ | PROT_WRITE))
		return false;
	symbol->st_value = (uintptr_t)target - map->l_addr;
	/* NOLINTNEXTLINE(clang-analyzer-security.MmapWriteExec): it is what the segment had */
	return !mprotect(page, size, protection_of(segment));
}
