/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A packet's payload as named fields, and as text. */
#ifndef TV_PT_FIELDS_H
#define TV_PT_FIELDS_H

#include "lib/aux/pt/packet.h"

/* Room for the fields of any packet, in either style, and a NUL. */
#define TV_PT_TEXT_SIZE 128

enum tv_pt_style {
	TV_PT_TEXT, /*  ip=0x201 ipbytes=1 */
	TV_PT_JSON, /* ,"ip":"0x201","ipbytes":1 */
};

/*
 * Writes the fields of @packet, each after a separator, and returns the address of the closing
 * NUL. IPs are expanded against @last_ip, which starts as 0 and is kept up to date.
 */
char *tv_pt_format(char text[static TV_PT_TEXT_SIZE], const struct tv_pt_packet *packet,
		   u64 *last_ip, enum tv_pt_style style);

#endif
