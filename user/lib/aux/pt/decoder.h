/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TV_PT_DECODER_H
#define TV_PT_DECODER_H

#include "lib/aux/decoder.h"

extern const struct tv_decoder tv_pt_decoder;

#endif
