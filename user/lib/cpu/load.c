// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Tells the formats apart, by the first line that only one of them has. */
#include <limits.h>
#include <sys/stat.h>

#include <tracevet/cpu_record.h>

#include "lib/cpu/reader.h"

/* A line of /proc/cpuinfo that gives the architecture away. The first match wins. */
static const struct mark {
	char key[20];
	char value[12]; /* how it starts */
	enum tv_arch arch;
	char foreign[12];
} marks[] = {
	{ "vendor_id", "ibm/s390", TV_NR_ARCHS, "s390" },
	{ "vendor_id", "", TV_ARCH_X86, "" },
	{ "cpu implementer", "", TV_ARCH_ARM, "" },
	{ "cpu part", "", TV_ARCH_ARM, "" },
	{ "cpu", "power", TV_ARCH_PPC, "" },
	{ "cpu", "alpha", TV_NR_ARCHS, "Alpha" },
	{ "cpu", "680", TV_NR_ARCHS, "m68k" },
	{ "arch", "ia-64", TV_NR_ARCHS, "IA-64" },
	{ "cpu family", "loongson", TV_NR_ARCHS, "LoongArch" },
	{ "cpu family", "pa-risc", TV_NR_ARCHS, "PA-RISC" },
	{ "cpu family", "sh", TV_NR_ARCHS, "SuperH" },
	{ "hart", "", TV_NR_ARCHS, "RISC-V" },
	{ "isa", "rv", TV_NR_ARCHS, "RISC-V" },
	{ "isa", "loongarch", TV_NR_ARCHS, "LoongArch" },
	{ "isa", "mips", TV_NR_ARCHS, "MIPS" },
	{ "wait instruction", "", TV_NR_ARCHS, "MIPS" },
	{ "type", "sun4", TV_NR_ARCHS, "SPARC" },
};

static const struct mark *find_mark(const char *line, size_t len)
{
	static const struct mark pvr = { .arch = TV_ARCH_PPC };

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		const char *value = tv_cpuinfo_value(line, marks[i].key);

		if (value && tv_after(value, marks[i].value))
			return &marks[i];
	}
	if (tv_cpuinfo_value(line, "revision")) {
		const char *bracket = memchr(line, '(', len);

		if (bracket && tv_after(bracket, "(pvr"))
			return &pvr;
	}
	return NULL;
}

/* Readers cut the text up as they go, so this only looks. */
static int read_any(struct tv_cpus *cpus, struct tv_text *text, struct tv_error *err)
{
	const char *line = text->next;

	for (; *line; line += strspn(line, "\r\n")) {
		const struct mark *mark;
		size_t len;

		line = tv_skip_margin(line);
		len = strcspn(line, "\r\n");
		if (tv_after(line, "tracevet=" TV_CPUS_FILE))
			return tv_read_saved(cpus, text, err);
		if (tv_is_cpuid_dump_line(line))
			return tv_read_cpuid_dump(cpus, text, err);
		mark = find_mark(line, len);
		if (mark && mark->arch != TV_NR_ARCHS)
			return tv_read_cpuinfo(cpus, text, mark->arch, err);
		if (mark)
			return tv_fail(
				err,
				"%s: unsupported architecture: this cpuinfo is from %s, and tracevet knows x86, Arm and PowerPC",
				text->name, mark->foreign);
		line += len;
	}
	return tv_fail(
		err,
		"%s: %s; expected a saved cpus file, /proc/cpuinfo, the output of 'cpuid -r', or an InstLatx64 or libcpuid dump",
		text->name, line == text->next ? "empty" : "not a CPU dump of a known format");
}

int tv_cpus_parse(struct tv_cpus *cpus, struct tv_text *text, struct tv_error *err)
{
	*cpus = (struct tv_cpus){};
	if (!read_any(cpus, text, err)) {
		if (!tv_cpus_finish(cpus, err))
			return 0;
		tv_error_set(err, "%s: %s", text->name, err->text);
	}
	tv_cpus_free(cpus);
	return -1;
}

int tv_cpus_load(struct tv_cpus *cpus, const char *path, struct tv_error *err)
{
	char in_dir[PATH_MAX + sizeof(TV_CPUS_FILE)];
	struct tv_text text;
	struct stat st;
	int ret;

	*cpus = (struct tv_cpus){};
	if (strcmp(path, "-") != 0 && !stat(path, &st) && S_ISDIR(st.st_mode)) {
		snprintf(in_dir, sizeof(in_dir), "%s/" TV_CPUS_FILE, path);
		path = in_dir;
	}
	if (tv_text_load(&text, path, TV_CPU_DUMP_LIMIT, err))
		return -1;
	ret = tv_cpus_parse(cpus, &text, err);
	tv_text_free(&text);
	return ret;
}
