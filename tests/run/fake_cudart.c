// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A stand-in for guests of every architecture, and for results that take a GPU or a later CUDA. */
#include "cudart.h"

#define INVALID_VALUE 1
#define MEMORY_ALLOCATION 2
#define NO_KERNEL_IMAGE 209
#define NOT_READY 600
#define PEER_ACCESS_ALREADY_ENABLED 704
#define UNHEARD_OF 7777

static int last_error;

int cudaRuntimeGetVersion(int *version)
{
	if (!version)
		return last_error = INVALID_VALUE;
	*version = 13000;
	return 0;
}

int cudaMalloc(void **memory, size_t size)
{
	*memory = NULL;
	return size ? last_error = MEMORY_ALLOCATION : 0;
}

int cudaStreamQuery(void *stream)
{
	return stream ? 0 : NOT_READY;
}

int cudaStreamSynchronize_ptsz(void *stream)
{
	return stream ? 0 : (last_error = UNHEARD_OF);
}

int cudaFuncGetAttributes(void *attributes, const void *kernel)
{
	if (!attributes)
		return last_error = INVALID_VALUE;
	return kernel ? 0 : (last_error = NO_KERNEL_IMAGE);
}

int cudaDeviceEnablePeerAccess(int device, unsigned int flags)
{
	return last_error = device < 0 || flags ? INVALID_VALUE : PEER_ACCESS_ALREADY_ENABLED;
}

int cudaGetLastError(void)
{
	const int error = last_error;

	last_error = 0;
	return error;
}

int cudaPeekAtLastError(void)
{
	return last_error;
}

const char *cudaGetErrorName(int code)
{
	return code ? "an error" : "cudaSuccess";
}
