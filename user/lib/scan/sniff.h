/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a file's name and first bytes say about it. */
#ifndef TV_SCAN_SNIFF_H
#define TV_SCAN_SNIFF_H

#include <tracevet/types.h>

#define TV_SNIFF_SIZE 512

/*
 * For a file that may have a sync point somewhere inside it and is still no trace, says what it is and what
 * to do. Returns NULL for any other.
 */
const char *tv_sniff_container(const u8 *start, size_t size);

/* Whether it is data.N, as in a --threads directory. */
bool tv_is_part_name(const char *name);

#endif
