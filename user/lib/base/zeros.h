/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Runs of zero bytes, as a failed write or a sparse copy leaves in a file. */
#ifndef TV_BASE_ZEROS_H
#define TV_BASE_ZEROS_H

#include <tracevet/types.h>

size_t tv_leading_zeros(const u8 *bytes, size_t size);

/*
 * Finds the first run of at least @hole_size zeros, and returns the place of the byte that ends it,
 * or @size if there is none. @nr_zeros is how many zeros come just before @bytes, and becomes how
 * many come just before that place. It looks at only about one word in @hole_size bytes.
 */
size_t tv_find_hole(const u8 *bytes, size_t size, size_t hole_size, u64 *nr_zeros);

#endif
