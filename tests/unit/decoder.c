// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A scan takes any decoder. In this made-up format a buffer holds a stream for each of two CPUs:
 * a digit switches to that CPU's, '!' is an overflow and '?' is damage.
 */
#include "check.h"
#include "lib/aux/listing.h"
#include "lib/scan/push.h"

static struct {
	struct tv_aux_setup setup;
	struct tv_aux_stream streams[2], *stream;
	void *owner;
	u64 offset;
} toy;

static char listed[256];

static void *open_toy(const struct tv_aux_setup *setup, bool *tells_time)
{
	toy.setup = *setup;
	*tells_time = false;
	return &toy;
}

static void *add_buffer(void *state, const struct tv_aux_stream *stream, void *owner)
{
	for (int i = 0; i < 2; i++)
		toy.streams[i] = (struct tv_aux_stream){ stream->buffer, 16 + i, i, -1 };
	toy.owner = owner;
	return state;
}

static void feed(void *buffer __attribute__((unused)), const u8 *bytes, size_t size,
		 bool lent __attribute__((unused)))
{
	for (; size; size--, bytes++, toy.offset++) {
		const enum tv_cause_kind cause =
			*bytes == '!' ? TV_CAUSE_OVERFLOW : TV_CAUSE_BAD_PACKET;

		if (*bytes == '0' || *bytes == '1') {
			toy.stream = &toy.streams[*bytes - '0'];
			continue;
		}
		toy.setup.found(toy.owner, &(struct tv_aux_finding){ *toy.stream, cause, toy.offset,
								     TV_NO_STAMP, 0 });
		tv_listing_add_error(toy.setup.listing, toy.stream, toy.offset, cause);
	}
}

static u64 end_run(void *buffer __attribute__((unused)), const struct tv_aux_run_end *end)
{
	return toy.offset + end->nr_zeros;
}

static void finish_buffer(void *buffer __attribute__((unused)), struct tv_aux_result *result)
{
	result->nr_streams += ARRAY_SIZE(toy.streams);
}

static void close_toy(void *state __attribute__((unused)), struct tv_aux_result *result,
		      struct tv_notes *unchecked)
{
	result->has_trace = true;
	tv_note(unchecked, "toy", "Anything.");
}

static void keep_lines(const char *text, size_t size)
{
	strncat(listed, text, size);
}

int main(void)
{
	static const struct tv_decoder decoder = {
		.open = open_toy,
		.add_buffer = add_buffer,
		.feed = feed,
		.end_run = end_run,
		.finish_buffer = finish_buffer,
		.close = close_toy,
	};
	static const struct tv_aux_format format = { .decoder = &decoder, .name = "Toy" };
	static struct tv_listing listing;
	struct tv_scanner *scanner;
	struct tv_error err;
	struct tv_scan scan;

	tv_listing_init(&listing, false, keep_lines);
	scanner = tv_push_begin(&scan, &format,
				&(struct tv_scan_options){ .max_findings = 9, .listing = &listing },
				&err);
	check(!tv_push_bytes(scanner, 7, (const u8 *)"0!1?!", 5, 0) && !tv_push_end(scanner, 0));
	tv_listing_flush(&listing);

	check_eq(scan.verdict, TV_DAMAGED);
	check_eq(scan.trace.nr_streams, 2);
	check_str(scan.unchecked.note[0].subject, "toy");
	check(scan.rows[0]->cpu == 0 && !scan.rows[0]->counts.found[TV_MARK_ERROR]);
	check(scan.rows[1]->cpu == 1 && scan.rows[1]->counts.found[TV_MARK_ERROR] == 1);
	check_eq(scan.total.found[TV_MARK_OVERFLOW], 2);
	check(scan.findings[1].stream.buffer == 7 && scan.findings[1].stream.id == 17);
	check(strstr(listed, "cpu0  id16  00000001  error ovf\ncpu1  id17  00000003  error"));
	tv_scan_free(&scan);
	return 0;
}
