/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The few calls that the tests make, so that they build without NVIDIA's headers. */
#ifndef TESTS_RUN_CUDART_H
#define TESTS_RUN_CUDART_H

#include "lib/base/plugin.h"

TV_EXPORT int cudaRuntimeGetVersion(int *version);
TV_EXPORT int cudaMalloc(void **memory, size_t size);
TV_EXPORT int cudaStreamQuery(void *stream);
TV_EXPORT int cudaStreamSynchronize_ptsz(void *stream);
TV_EXPORT int cudaFuncGetAttributes(void *attributes, const void *kernel);
TV_EXPORT int cudaDeviceEnablePeerAccess(int device, unsigned int flags);
TV_EXPORT int cudaGetLastError(void);
TV_EXPORT int cudaPeekAtLastError(void);
TV_EXPORT const char *cudaGetErrorName(int code);

#endif
