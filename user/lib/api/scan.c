// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <stdlib.h>

#include "lib/api/api.h"
#include "lib/scan/folder.h"

struct tracevet_scan {
	struct tv_scan scan;
	struct tracevet_summary summary;
	struct tracevet_cause causes[ARRAY_SIZE(((struct tv_causes *)NULL)->cause)];
	struct tracevet_packets packets[TV_AUX_MAX_TYPES];
	size_t nr_packet_types;
	struct tracevet_finding findings[];
};

static struct tracevet_summary summary_of(const struct tv_scan *scan)
{
	return (struct tracevet_summary){
		.size = sizeof(struct tracevet_summary),
		.container = tv_scan_container(scan),
		.trace_format = scan->aux_format ? scan->aux_format->name : NULL,
		.bytes = scan->size,
		.samples = scan->total.samples,
		.trace_bytes = scan->trace.bytes,
		.findings = tv_scan_all_findings(scan),
		.loss = scan->loss,
		.damage = tv_or_null(scan->info.damage.text),
		.next_command = scan->next_command,
		.next_sysctl = tv_or_null(scan->next_sysctl),
	};
}

static struct tracevet_cause cause_of(const struct tv_cause *cause)
{
	return (struct tracevet_cause){
		.size = sizeof(struct tracevet_cause),
		.name = cause->name,
		.verdict = tv_verdict_name(cause->verdict),
		.count = cause->count,
		.loss = cause->share,
		.meaning = cause->meaning,
		.advice = cause->advice,
	};
}

static struct tracevet_finding finding_of(const struct tv_aux_finding *finding)
{
	return (struct tracevet_finding){
		.size = sizeof(struct tracevet_finding),
		.name = tv_aux_finding_name(finding),
		.buffer = finding->stream.buffer,
		.stream = finding->stream.id,
		.cpu = finding->stream.cpu,
		.tid = finding->stream.tid,
		.offset = finding->offset,
		.stamp = finding->stamp,
	};
}

static void list_packets(struct tracevet_scan *handle)
{
	const struct tv_decoder *decoder = handle->scan.decoder;
	const u64 *counts = handle->scan.trace.packets;

	handle->nr_packet_types = 0;
	for (unsigned int type = 0; decoder && decoder->packet_name(type); type++) {
		if (counts[type])
			handle->packets[handle->nr_packet_types++] =
				(struct tracevet_packets){ sizeof(struct tracevet_packets),
							   decoder->packet_name(type),
							   counts[type] };
	}
}

struct tracevet_scan *tv_api_wrap_scan(struct tv_scan *scan, struct tracevet_error *error)
{
	struct tracevet_scan *handle =
		malloc(sizeof(*handle) + scan->nr_findings * sizeof(handle->findings[0]));

	if (!handle) {
		tv_scan_free(scan);
		tv_api_no_memory(error);
		return NULL;
	}
	handle->scan = *scan;
	*scan = (struct tv_scan){};
	scan = &handle->scan;
	handle->summary = summary_of(scan);
	for (unsigned int i = 0; i < scan->causes.count; i++)
		handle->causes[i] = cause_of(&scan->causes.cause[i]);
	for (size_t i = 0; i < scan->nr_findings; i++)
		handle->findings[i] = finding_of(&scan->findings[i]);
	list_packets(handle);
	tv_api_ok(error);
	return handle;
}

static struct tracevet_scan *refuse(struct tracevet_error *error, const struct tv_error *err)
{
	tv_api_fail(error, TRACEVET_E_INPUT, err);
	return NULL;
}

struct tracevet_scan *tracevet_scan_path(const char *path,
					 const struct tracevet_scan_options *options,
					 struct tracevet_error *error)
{
	struct tv_scan_options taken;
	struct tv_error err;
	struct tv_scan scan;

	if (tv_api_lacks(error, path) || tv_api_take_scan_options(&taken, options, error))
		return NULL;
	if (!tv_scan_path(&scan, path, &taken, &err))
		return tv_api_wrap_scan(&scan, error);
	if (err.number == ENOENT && tv_is_folder(path))
		tv_error_set(&err, "%s is a folder, so scan each recording in it", path);
	return refuse(error, &err);
}

struct tracevet_scan *tracevet_scan_memory(const void *bytes, size_t size,
					   const struct tracevet_scan_options *options,
					   struct tracevet_error *error)
{
	struct tv_scan_options taken;
	struct tv_error err;
	struct tv_scan scan;

	if ((size && tv_api_lacks(error, bytes)) ||
	    tv_api_take_scan_options(&taken, options, error))
		return NULL;
	if (tv_scan_memory(&scan, size ? bytes : "", size, &taken, &err))
		return refuse(error, &err);
	return tv_api_wrap_scan(&scan, error);
}

void tracevet_scan_free(struct tracevet_scan *scan)
{
	if (scan)
		tv_scan_free(&scan->scan);
	free(scan);
}

const char *tracevet_scan_verdict(const struct tracevet_scan *scan)
{
	return scan ? tv_verdict_name(scan->scan.verdict) : NULL;
}

enum tracevet_status tracevet_scan_judge(const struct tracevet_scan *scan,
					 const struct tracevet_terms *terms,
					 struct tracevet_error *why)
{
	struct tv_judgement judgement;

	if (tv_api_lacks(why, scan) || tv_api_take_terms(&judgement, terms, why))
		return TRACEVET_E_USAGE;
	tv_judge_causes(&judgement, &scan->scan.causes, NULL);
	return tv_api_outcome(&judgement, why);
}

const struct tracevet_summary *tracevet_scan_summary(const struct tracevet_scan *scan)
{
	return &scan->summary;
}

const struct tracevet_cause *tracevet_scan_cause(const struct tracevet_scan *scan, size_t index)
{
	return index < scan->scan.causes.count ? &scan->causes[index] : NULL;
}

const struct tracevet_finding *tracevet_scan_finding(const struct tracevet_scan *scan, size_t index)
{
	return index < scan->scan.nr_findings ? &scan->findings[index] : NULL;
}

const struct tracevet_packets *tracevet_scan_packets(const struct tracevet_scan *scan, size_t index)
{
	return index < scan->nr_packet_types ? &scan->packets[index] : NULL;
}

static const char *note_at(const struct tv_notes *notes, size_t index)
{
	return index < notes->count ? notes->note[index].text : NULL;
}

const char *tracevet_scan_unchecked(const struct tracevet_scan *scan, size_t index)
{
	return note_at(&scan->scan.unchecked, index);
}

const char *tracevet_scan_warning(const struct tracevet_scan *scan, size_t index)
{
	return note_at(&scan->scan.warnings, index);
}

enum tracevet_status tracevet_scan_report(const struct tracevet_scan *scan,
					  struct tracevet_error *error)
{
	struct tv_error err;

	if (tv_api_lacks(error, scan))
		return TRACEVET_E_USAGE;
	if (tv_causes_report(&scan->scan.causes, &err))
		return tv_api_fail(error, TRACEVET_E_UNAVAILABLE, &err);
	return tv_api_ok(error);
}
