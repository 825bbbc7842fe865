// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A file is taken for a recording by its first bytes or by its name. The name counts because the
 * worst recordings, an empty one for example, have no first bytes to know them by.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/aux/formats.h"
#include "lib/perfdata/perfdata.h"
#include "lib/scan/folder.h"
#include "lib/scan/sniff.h"

#define LOOK_SIZE (64 << 10) /* a raw trace has a sync point by then */

/* perf record writes nothing else there. */
static bool is_recording_directory(const char *path)
{
	DIR *dir = opendir(path);
	bool has_data = false, has_other = false;
	const struct dirent *entry;
	struct stat st;

	if (!dir)
		return false;
	while (!has_other && (entry = readdir(dir))) {
		const char *name = entry->d_name;

		if (!strcmp(name, "data"))
			has_data = !fstatat(dirfd(dir), name, &st, 0) && S_ISREG(st.st_mode);
		else if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
			has_other = !tv_is_part_name(name) && fnmatch("kcore_dir*", name, 0);
	}
	closedir(dir);
	return has_data && !has_other;
}

bool tv_is_folder(const char *path)
{
	struct stat st;

	return strcmp(path, "-") != 0 && !stat(path, &st) && S_ISDIR(st.st_mode) &&
	       !is_recording_directory(path);
}

static bool matches(const char *pattern, const char *name)
{
	return !fnmatch(pattern, name, FNM_EXTMATCH | FNM_CASEFOLD);
}

static bool has_recording_name(const char *name)
{
	return matches("*.@(data|pt)?(.old|.+([0-9]))?(.gz|.zst|.xz|.bz2|.lz4)", name);
}

/* A data.N is scanned with the "data" beside it. Without that, it is what is left of a recording. */
static bool is_orphan_part(const FTSENT *file)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%.*sdata", file->fts_pathlen - file->fts_namelen,
		 file->fts_path);
	return !strcmp(file->fts_name, "data.0") && access(path, F_OK);
}

static bool looks_like_recording(const FTSENT *file, const u8 *start, size_t size)
{
	const char *const name = file->fts_name;

	if (size >= TV_PERF_MAGIC_SIZE && tv_perf_is_magic(start))
		return true;
	if (tv_is_part_name(name))
		return is_orphan_part(file);
	/* PyTorch's models are .pt files too. */
	if (tv_sniff_container(start, size))
		return !matches("*.pt", name) && has_recording_name(name);
	return has_recording_name(name) || tv_aux_raw_format()->decoder->recognise(start, size);
}

/* What cannot be read may be one, and its scan will give the reason. */
static bool may_be_recording(const FTSENT *file)
{
	u8 start[LOOK_SIZE];
	struct stat st;
	ssize_t size;
	int fd;

	if (stat(file->fts_path, &st))
		return has_recording_name(file->fts_name);
	if (!S_ISREG(st.st_mode))
		return false;
	fd = open(file->fts_path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return true;
	size = read(fd, start, sizeof(start));
	close(fd);
	return size < 0 || looks_like_recording(file, start, size);
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
	return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static void refuse(struct tv_folder_walk *walk, const char *path, const char *reason)
{
	struct tv_error err;

	tv_error_set(&err, "%s: %s", path, reason);
	walk->visit(walk->context, path, &err);
}

/* Returns whether it visited the entry. */
static bool take_entry(struct tv_folder_walk *walk, FTS *fts, FTSENT *entry)
{
	switch (entry->fts_info) {
	case FTS_DP:
	case FTS_DC:
		return false;
	case FTS_DNR:
	case FTS_ERR:
	case FTS_NS:
		refuse(walk, entry->fts_path, strerror(entry->fts_errno));
		return true;
	case FTS_D:
		if (!is_recording_directory(entry->fts_path))
			return false;
		fts_set(fts, entry, FTS_SKIP);
		break;
	default:
		if (may_be_recording(entry))
			break;
		walk->nr_passed_over += !tv_is_part_name(entry->fts_name);
		return false;
	}
	walk->visit(walk->context, entry->fts_path, NULL);
	return true;
}

void tv_walk_folder(struct tv_folder_walk *walk, const char *folder)
{
	char *const roots[] = { (char *)folder, NULL };
	FTS *fts = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
	bool found = false;
	FTSENT *entry;

	while (fts && (entry = fts_read(fts)))
		found |= take_entry(walk, fts, entry);
	if (errno)
		refuse(walk, folder, strerror(errno));
	else if (!found)
		refuse(walk, folder, "there is no recording in this folder");
	if (fts)
		fts_close(fts);
}
