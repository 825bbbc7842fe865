/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a program or library holds of libipt and of the CUDA runtime. */
#ifndef TV_JOB_CONTENTS_H
#define TV_JOB_CONTENTS_H

#include <tracevet/types.h>

enum tv_libipt {
	TV_LIBIPT_NONE,
	TV_LIBIPT_SHARED,
	TV_LIBIPT_STATIC,
};

enum tv_cudart {
	TV_CUDART_NONE,
	TV_CUDART_PROBEABLE,
	TV_CUDART_STRIPPED,
	TV_CUDART_OLD, /* before 10.1, which renumbered the errors */
};

/* A function of the runtime whose result is a new error, not an echo of an earlier one. */
struct tv_cuda_call {
	u32 offset; /* in the file */
	char name[92];
};

struct tv_contents {
	enum tv_libipt libipt;
	enum tv_cudart cudart;
	bool is_go;
	bool is_library; /* and no program */
	bool has_loader; /* without one, no shim gets into the program */
	struct tv_cuda_call *calls; /* by rising offset, each offset once */
	size_t nr_calls;
};

enum tv_contents_wanted {
	TV_WANT_LIBIPT = 1 << 0,
	TV_WANT_CUDART = 1 << 1,
};

/* For a file that cannot be read: what its @name says that it is. It lists no calls. */
void tv_contents_guess(struct tv_contents *contents, const char *name, unsigned int wanted);

/* @name stands in for a missing soname, and is all there is to go by unless it is 64-bit ELF. */
void tv_contents_read(struct tv_contents *contents, int fd, const char *name, unsigned int wanted);
void tv_contents_free(struct tv_contents *contents);

#endif
