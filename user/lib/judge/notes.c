// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "lib/base/append.h"
#include "lib/judge/notes.h"

void tv_note(struct tv_notes *notes, const char *subject, const char *fmt, ...)
{
	va_list args;

	if (notes->count == TV_MAX_NOTES)
		return;
	notes->note[notes->count].subject = subject;
	va_start(args, fmt);
	tv_vappend(notes->note[notes->count].text, sizeof(notes->note[0].text), fmt, args);
	va_end(args);
	notes->count++;
}
