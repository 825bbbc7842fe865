// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A libgcc that was built for a glibc before 2.35, as conda's is, looks for unwind tables with
 * dl_iterate_phdr(). That does not list the shim's namespace, so an exception would end the program.
 */
#include "plugins/audit/object.h"
#include "plugins/audit/unwind.h"

/* The linker's .eh_frame_hdr. It always gives .eh_frame as a distance from that field. */
extern const struct {
	u8 version, encodings[3];
	s32 frames;
} __GNU_EH_FRAME_HDR __attribute__((visibility("hidden")));

void unwind_introduce(const struct link_map *libgcc)
{
	void (*register_frame)(const void *frames) = object_function(libgcc, "__register_frame");
	static bool is_done;

	if (register_frame && !is_done)
		register_frame((void *)((uintptr_t)&__GNU_EH_FRAME_HDR.frames +
					__GNU_EH_FRAME_HDR.frames));
	is_done = true;
}
