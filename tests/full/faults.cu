// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Makes the mistake that its argument names on a real GPU, carries on as a careless program would,
 * and exits 0. It prints "FUNCTION CODE" for each call that failed.
 */
#include <assert.h>
#include <stdio.h>
#include <string.h>

#define CALL(function, ...) seen(#function, function(__VA_ARGS__))
#define LAUNCH(kernel, threads, argument)                     \
	do {                                                  \
		cudaGetLastError();                           \
		kernel<<<1, threads>>>(argument);             \
		seen("cudaLaunchKernel", cudaGetLastError()); \
	} while (0)

static cudaError_t seen(const char *function, cudaError_t code)
{
	if (code && code != cudaErrorNotReady)
		printf("%s %d\n", function, code);
	return code;
}

static __global__ void store(int *to)
{
	*to = 1;
}

static __global__ void insist(int truth)
{
	assert(truth);
}

static __global__ void spin(long long cycles)
{
	for (const long long start = clock64(); clock64() - start < cycles;)
		;
}

static void make_mistake(const char *name, int *memory)
{
	void *huge;

	if (!strcmp(name, "memory"))
		CALL(cudaMalloc, &huge, (size_t)1 << 46);
	else if (!strcmp(name, "threads"))
		LAUNCH(store, 4096, memory);
	else if (!strcmp(name, "address"))
		LAUNCH(store, 1, NULL);
	else if (!strcmp(name, "alignment"))
		LAUNCH(store, 1, (int *)((char *)memory + 1));
	else if (!strcmp(name, "assertion"))
		LAUNCH(insist, 1, 0);
}

int main(int argc, char **argv)
{
	int *memory, copy;

	CALL(cudaMalloc, &memory, 64);
	LAUNCH(spin, 1, 10000000);
	while (CALL(cudaStreamQuery, NULL) == cudaErrorNotReady)
		;
	if (argc > 1)
		make_mistake(argv[1], memory);
	CALL(cudaDeviceSynchronize);
	LAUNCH(store, 1, memory);
	CALL(cudaMemcpy, &copy, memory, sizeof(copy), cudaMemcpyDeviceToHost);
	CALL(cudaFree, memory);
	return 0;
}
