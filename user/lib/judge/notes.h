/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a verdict leaves unsaid: each time a few words, and a sentence. */
#ifndef TV_JUDGE_NOTES_H
#define TV_JUDGE_NOTES_H

#include <tracevet/types.h>

#define TV_MAX_NOTES 12

/* All zeros has none. */
struct tv_notes {
	struct {
		const char *subject;
		char text[256];
	} note[TV_MAX_NOTES];
	unsigned int count;
};

void tv_note(struct tv_notes *notes, const char *subject, const char *fmt, ...) __printf(3, 4);

#endif
