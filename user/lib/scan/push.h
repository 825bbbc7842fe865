/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Scans trace that its recorder hands over piece by piece, with no file in between. */
#ifndef TV_SCAN_PUSH_H
#define TV_SCAN_PUSH_H

#include "lib/scan/scan.h"

struct tv_scanner;

/* @format has a decoder. @scan and @err have to last until the end, and @err gets each failure. */
struct tv_scanner *tv_push_begin(struct tv_scan *scan, const struct tv_aux_format *format,
				 const struct tv_scan_options *options, struct tv_error *err);

/* The next bytes of a @buffer, with the @flags of their AUX record. They are not kept. */
int tv_push_bytes(struct tv_scanner *scanner, u32 buffer, const u8 *bytes, size_t size, u64 flags);

/* The next bytes of that buffer do not follow on from the last. */
int tv_push_gap(struct tv_scanner *scanner, u32 buffer);

/* Decodes what is waiting, and returns how many findings there have been. */
u64 tv_push_findings(struct tv_scanner *scanner);

/* Completes the scan, and frees the scanner. If @ret is a failure, or it fails, the scan too. */
int tv_push_end(struct tv_scanner *scanner, int ret);

#endif
