// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Calls the CUDA runtime, and prints "FUNCTION CODE" for each failure. Each argument is a step:
 *
 *	fail			calls that fail, among successes, echoes and polls
 *	threads, fork		the same in others
 *	exec			go on with the other steps after execve()
 *	wait			print "# waiting", and read a line
 *	starve			leave itself no descriptor to open
 *	code			print how cudaMalloc() begins, which a probe changes
 *	found, foreign		ask the stand-in about a kernel that it has, or has no image of
 *	peer			turn on access to a peer that the stand-in has on already
 *	loop=N			N calls that succeed
 *	cuda...			the shared runtime's function of that name, given zeros
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cudart.h"

#define NOT_READY 600

static void seen(const char *function, int code)
{
	if (code && code != NOT_READY)
		printf("%s %d\n", function, code);
}

#define CALL(function, ...) seen(#function, function(__VA_ARGS__))

/* Named like the runtime's functions, but not one of them. */
int cudaCheck(int code);
__attribute__((noinline)) int cudaCheck(int code)
{
	return code + !cudaGetErrorName(code);
}

static void *fail(void *unused)
{
	void *memory;
	int version;

	CALL(cudaRuntimeGetVersion, &version);
	CALL(cudaRuntimeGetVersion, NULL);
	cudaCheck(cudaPeekAtLastError());
	cudaCheck(cudaGetLastError());
	CALL(cudaMalloc, &memory, (size_t)1 << 60);
	CALL(cudaStreamQuery, NULL);
	CALL(cudaStreamSynchronize_ptsz, NULL);
	return unused;
}

static void in_threads(void)
{
	pthread_t threads[4];

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_create(&threads[i], NULL, fail, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
}

static void in_child(void)
{
	if (!fork()) {
		fail(NULL);
		_exit(0);
	}
	wait(NULL);
}

static void print_code(void)
{
	const u8 *code = dlsym(RTLD_DEFAULT, "cudaMalloc");

	printf("# code ");
	for (int i = 0; i < 16; i++)
		printf("%02x", code[i]);
	putchar('\n');
}

static void call_with_zeros(const char *name)
{
	struct zeros {
		long words[32];
	};
	int (*function)(long, long, long, long, long, long, struct zeros) =
		dlsym(RTLD_DEFAULT, name);

	seen(name, function(0, 0, 0, 0, 0, 0, (struct zeros){ { 0 } }));
}

static void step(const char *name)
{
	int version;

	if (!strcmp(name, "fail"))
		fail(NULL);
	else if (!strcmp(name, "threads"))
		in_threads();
	else if (!strcmp(name, "fork"))
		in_child();
	else if (!strcmp(name, "found") || !strcmp(name, "foreign"))
		CALL(cudaFuncGetAttributes, &version, strcmp(name, "found") ? NULL : name);
	else if (!strcmp(name, "peer"))
		CALL(cudaDeviceEnablePeerAccess, 1, 0);
	else if (!strcmp(name, "starve"))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, 0 });
	else if (!strcmp(name, "code"))
		print_code();
	else if (!strcmp(name, "wait") && puts("# waiting") >= 0)
		getchar();
	else if (!strncmp(name, "cuda", 4))
		call_with_zeros(name);
	for (long left = strncmp(name, "loop=", 5) ? 0 : atol(name + 5); left; left--)
		cudaRuntimeGetVersion(&version);
}

TV_EXPORT int main(int argc, char **argv)
{
	setlinebuf(stdout);
	for (int arg = 1; arg < argc; arg++) {
		if (!strcmp(argv[arg], "exec")) {
			argv[arg] = argv[0];
			return execvp(argv[0], argv + arg);
		}
		step(argv[arg]);
	}
	return 0;
}
