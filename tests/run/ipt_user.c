// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Decodes a trace from libipt's own encoder, and prints "FUNCTION CODE" for each error that it
 * gets and "FUNCTION ovf" for each overflow. Each argument is a step:
 *
 *	packets, queries, insns, blocks		that decoder, on a damaged trace
 *	clean					all four, on a whole one
 *	threads, fork				all four, on the damaged one, in others
 *	crash					die of SIGKILL
 *	wait					print "# waiting", and read a line
 *	hide					keep other processes from looking into this one
 *	loop=N					decode N million instructions
 */
#include <dlfcn.h>
#include <err.h>
#include <intel-pt.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/plugin.h"

#define CODE_ADDRESS 0x1000
#define BRANCHES_PER_PACKET 6

/* nop; nop; nop; jne back */
static const u8 code[] = { 0x90, 0x90, 0x90, 0x75, 0xfb };

static struct pt_config config = { .size = sizeof(config) };

static int seen(const char *function, int status)
{
	if (status < 0 && status != -pte_eos)
		printf("%s %d\n", function, -status);
	return status;
}

#define CALL(function, ...) seen(#function, function(__VA_ARGS__))

static void put(struct pt_encoder *encoder, struct pt_packet packet)
{
	if (pt_enc_next(encoder, &packet) < 0)
		errx(2, "cannot encode packet %d", packet.type);
}

#define PUT(encoder, kind, ...) put(encoder, (struct pt_packet){ kind, 0, { __VA_ARGS__ } })

static void put_run(struct pt_encoder *encoder, u64 ip, size_t nr_packets)
{
	PUT(encoder, ppt_psb);
	PUT(encoder, ppt_mode, .mode = { pt_mol_exec, { .exec = { .csl = 1 } } });
	PUT(encoder, ppt_fup, .ip = { pt_ipc_sext_48, ip });
	PUT(encoder, ppt_psbend);
	while (nr_packets--)
		PUT(encoder, ppt_tnt_8, .tnt = { BRANCHES_PER_PACKET, 0x3f });
}

static void put_damage(struct pt_encoder *encoder)
{
	uint64_t offset;

	PUT(encoder, ppt_ovf);
	PUT(encoder, ppt_fup, .ip = { pt_ipc_sext_48, CODE_ADDRESS });
	PUT(encoder, ppt_tnt_8, .tnt = { BRANCHES_PER_PACKET, 0x3f });
	put_run(encoder, CODE_ADDRESS, 1);
	PUT(encoder, ppt_ovf);
	PUT(encoder, ppt_fup, .ip = { pt_ipc_sext_48, 0xdead000 });
	put_run(encoder, CODE_ADDRESS, 3);
	pt_enc_get_offset(encoder, &offset);
	config.begin[offset] = 0x02;
	config.begin[offset + 1] = 0xff;
	pt_enc_sync_set(encoder, offset + 2);
}

static void make_trace(size_t nr_packets, int nr_damages)
{
	const size_t size = nr_packets + 4096;
	struct pt_encoder *encoder;
	uint64_t end;

	free(config.begin);
	config.begin = malloc(size);
	config.end = config.begin + size;
	encoder = pt_alloc_encoder(&config);
	if (!encoder)
		errx(2, "no encoder");
	put_run(encoder, CODE_ADDRESS, nr_packets);
	while (nr_damages--) {
		put_damage(encoder);
		put_run(encoder, CODE_ADDRESS, 2);
	}
	pt_enc_get_offset(encoder, &end);
	config.end = config.begin + end;
	pt_free_encoder(encoder);
}

/* The block decoder reads no memory through callbacks, so the code lives in a file. */
static void add_code(struct pt_image *image)
{
	FILE *file = tmpfile();
	char path[32];

	if (!file || fwrite(code, sizeof(code), 1, file) != 1 || fflush(file))
		err(2, "tmpfile");
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fileno(file));
	if (pt_image_add_file(image, path, 0, sizeof(code), NULL, CODE_ADDRESS))
		errx(2, "cannot add the code");
}

/* Through dlsym(), which LD_PRELOAD would not see. */
static void decode_packets(void)
{
	int (*next)(struct pt_packet_decoder *, struct pt_packet *, size_t) =
		dlsym(dlopen("libipt.so.2", RTLD_NOW), "pt_pkt_next");
	struct pt_packet_decoder *decoder = pt_pkt_alloc_decoder(&config);
	struct pt_packet packet;

	while (CALL(pt_pkt_sync_forward, decoder) != -pte_eos) {
		while (seen("pt_pkt_next", next(decoder, &packet, sizeof(packet))) >= 0) {
			if (packet.type == ppt_ovf)
				puts("pt_pkt_next ovf");
		}
	}
	pt_pkt_free_decoder(decoder);
}

/* @step is the call that makes progress when no event is pending. */
#define DECODE(decoder, sync, event_call, step)                                    \
	for (int status; (status = (sync)) != -pte_eos;) {                         \
		while (status >= 0) {                                              \
			struct pt_event event;                                     \
                                                                                   \
			if (!(status & pts_event_pending)) {                       \
				status = (step);                                   \
				continue;                                          \
			}                                                          \
			status = CALL(event_call, decoder, &event, sizeof(event)); \
			if (status >= 0 && event.type == ptev_overflow)            \
				puts(#event_call " ovf");                          \
		}                                                                  \
	}

static void decode_queries(void)
{
	struct pt_query_decoder *decoder = pt_qry_alloc_decoder(&config);
	uint64_t ip;
	int taken;

	DECODE(decoder, CALL(pt_qry_sync_forward, decoder, &ip), pt_qry_event,
	       CALL(pt_qry_cond_branch, decoder, &taken))
	pt_qry_free_decoder(decoder);
}

static void decode_insns(void)
{
	struct pt_insn_decoder *decoder = pt_insn_alloc_decoder(&config);
	struct pt_insn insn;
	uint64_t time;

	add_code(pt_insn_get_image(decoder));
	DECODE(decoder, CALL(pt_insn_sync_forward, decoder), pt_insn_event,
	       CALL(pt_insn_next, decoder, &insn, sizeof(insn)))
	if (pt_insn_time(decoder, &time, NULL, NULL) != -pte_no_time)
		errx(2, "a trace without timing packets has a time");
	pt_insn_free_decoder(decoder);
}

static void decode_blocks(void)
{
	struct pt_block_decoder *decoder = pt_blk_alloc_decoder(&config);
	struct pt_block block;

	add_code(pt_blk_get_image(decoder));
	DECODE(decoder, CALL(pt_blk_sync_forward, decoder), pt_blk_event,
	       CALL(pt_blk_next, decoder, &block, sizeof(block)))
	pt_blk_free_decoder(decoder);
}

static void *decode_all(void *unused)
{
	decode_packets();
	decode_queries();
	decode_insns();
	decode_blocks();
	return unused;
}

static void in_threads(void)
{
	pthread_t threads[8];

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_create(&threads[i], NULL, decode_all, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
}

static void in_child(void)
{
	if (!fork()) {
		decode_all(NULL);
		_exit(0);
	}
	wait(NULL);
}

static void clean(void)
{
	make_trace(2, 0);
	decode_all(NULL);
}

static void crash(void)
{
	raise(SIGKILL);
}

static void wait_for_line(void)
{
	puts("# waiting");
	getchar();
}

static void hide(void)
{
	prctl(PR_SET_DUMPABLE, 0);
}

TV_EXPORT int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} steps[] = {
		{ "packets", decode_packets },
		{ "queries", decode_queries },
		{ "insns", decode_insns },
		{ "blocks", decode_blocks },
		{ "threads", in_threads },
		{ "fork", in_child },
		{ "clean", clean },
		{ "crash", crash },
		{ "wait", wait_for_line },
		{ "hide", hide },
	};

	setlinebuf(stdout);
	for (int arg = 1; arg < argc; arg++) {
		make_trace(2, 5);
		if (!strncmp(argv[arg], "loop=", 5)) {
			make_trace(atol(argv[arg] + 5) * 1000000 / (4 * BRANCHES_PER_PACKET), 0);
			decode_insns();
		}
		for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
			if (!strcmp(argv[arg], steps[i].name))
				steps[i].run();
		}
	}
	return 0;
}
