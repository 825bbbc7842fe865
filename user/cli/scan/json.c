// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <linux/perf_event.h>

#include <tracevet/codes.h>

#include "cli/scan/view.h"
#include "lib/base/json.h"
#include "lib/regs/regs.h"

static void put_text(struct tv_json *json, const char *key, const char *text)
{
	tv_json_string(json, key, *text ? text : NULL);
}

static void put_id(struct tv_json *json, const char *key, s32 id)
{
	if (id < 0)
		tv_json_null(json, key);
	else
		tv_json_u64(json, key, id);
}

/* Scripts compare "perf" as a whole, so it keeps to these counts. */
static void put_perf(struct tv_json *json, const struct tv_scan_counts *counts)
{
	tv_json_u64(json, "samples", counts->samples);
	for (const struct tv_code *code = tv_codes(TV_DOMAIN_PERF); code->name; code++) {
		if (code->number != TV_PERF_AUX_BYTES && code->number < TV_NR_STORED_COUNTERS)
			tv_json_u64(json, code->name, counts->perf[code->number]);
	}
}

static void put_packets(struct tv_json *json, const struct tv_decoder *decoder,
			const struct tv_aux_result *trace)
{
	tv_json_object(json, decoder->key);
	tv_json_object(json, "packets");
	for (unsigned int type = 0; decoder->packet_name(type); type++) {
		if (trace->packets[type])
			tv_json_u64(json, decoder->packet_name(type), trace->packets[type]);
	}
	tv_json_object_end(json);
	tv_json_object(json, "errors");
	for (unsigned int error = 0; decoder->error_name(error); error++)
		tv_json_u64(json, decoder->error_name(error), trace->errors[error]);
	tv_json_object_end(json);
	tv_json_object_end(json);
}

static void put_trace(struct tv_json *json, const struct tv_scan *scan)
{
	tv_json_object(json, "trace");
	tv_json_string(json, "format", scan->aux_format ? scan->aux_format->name : NULL);
	tv_json_bool(json, "decoded", scan->decoder);
	tv_json_u64(json, "streams", scan->trace.nr_streams);
	if (scan->is_perf) {
		tv_json_u64(json, "bytes_announced", scan->total.aux_announced);
		tv_json_u64(json, "bytes_stored", scan->total.aux_stored);
		tv_json_u64(json, "bytes_missing", scan->total.aux_missing);
	}
	if (scan->decoder) {
		char key[32];

		snprintf(key, sizeof(key), "bytes_before_%s", scan->decoder->sync_key);
		tv_json_bool(json, "snapshot", scan->snapshot);
		tv_json_u64(json, "bytes", scan->trace.bytes);
		tv_json_u64(json, key, scan->trace.bytes_before_sync);
		tv_json_u64(json, "bytes_skipped", scan->trace.bytes_skipped);
		tv_json_u64(json, "bytes_cut", scan->trace.bytes_cut);
	}
	tv_json_object_end(json);
}

static void put_findings(struct tv_json *json, const struct tv_scan *scan)
{
	tv_json_array(json, "findings");
	for (size_t i = 0; i < scan->nr_findings; i++) {
		const struct tv_aux_finding *finding = &scan->findings[i];

		tv_json_object(json, NULL);
		tv_json_string(json, "name", tv_aux_finding_name(finding));
		tv_json_u64(json, "stream", finding->stream.buffer);
		if (finding->stream.id != TV_ONLY_STREAM)
			tv_json_u64(json, "id", finding->stream.id);
		put_id(json, "cpu", finding->stream.cpu);
		put_id(json, "tid", finding->stream.tid);
		tv_json_u64(json, "offset", finding->offset);
		if (finding->stamp == TV_NO_STAMP)
			tv_json_null(json, scan->decoder->stamp_key);
		else
			tv_json_u64(json, scan->decoder->stamp_key, finding->stamp);
		tv_json_object_end(json);
	}
	tv_json_array_end(json);
	tv_json_u64(json, "findings_left_out", tv_scan_all_findings(scan) - scan->nr_findings);
}

static void put_rows(struct tv_json *json, const struct tv_scan *scan)
{
	tv_json_array(json, "cpus");
	for (size_t i = 0; i < scan->nr_rows; i++) {
		const struct tv_scan_row *row = scan->rows[i];

		tv_json_object(json, NULL);
		put_id(json, "cpu", row->cpu);
		put_id(json, "tid", row->tid);
		put_perf(json, &row->counts);
		if (scan->decoder) {
			tv_json_u64(json, "overflows", row->counts.found[TV_MARK_OVERFLOW]);
			tv_json_u64(json, "errors", row->counts.found[TV_MARK_ERROR]);
		}
		tv_json_object_end(json);
	}
	tv_json_array_end(json);
}

static void put_regs(struct tv_json *json, const char *key, const char *arch, u64 mask)
{
	struct tv_reg_names names;

	tv_reg_names(&names, tv_regs_of(arch), mask);
	tv_json_array(json, key);
	for (unsigned int i = 0; i < names.count; i++)
		tv_json_string(json, NULL, names.name[i]);
	tv_json_array_end(json);
}

static void put_recorder(struct tv_json *json, const struct tv_scan *scan)
{
	const struct tv_perf_info *info = &scan->info;
	struct tv_cpu_id id;
	const bool known = scan_cpu(scan, &id);

	tv_json_object(json, "recorder");
	put_text(json, "version", info->version);
	put_text(json, "kernel", info->kernel);
	put_text(json, "arch", info->arch);
	put_text(json, "cpuid", info->cpu_id);
	put_text(json, "cpu_text", info->cpu_text);
	tv_json_string(json, "cpu_name", known ? tv_cpu_name(&id) : NULL);
	tv_json_string(json, "cpu_core", known ? tv_cpu_core(&id) : NULL);
	put_regs(json, "user_regs", info->arch, info->events.regs_user);
	put_regs(json, "intr_regs", info->arch, info->events.regs_intr);
	tv_json_object_end(json);
}

static void put_damage(struct tv_json *json, const struct tv_perf_damage *damage)
{
	if (!*damage->text) {
		tv_json_null(json, "damage");
		return;
	}
	tv_json_object(json, "damage");
	put_text(json, "part", damage->part);
	tv_json_u64(json, "offset", damage->offset);
	tv_json_string(json, "text", damage->text);
	tv_json_object_end(json);
}

static void put_share(struct tv_json *json, const char *key, double share)
{
	if (share < 0)
		tv_json_null(json, key);
	else
		tv_json_double(json, key, share);
}

static void put_causes(struct tv_json *json, const struct tv_causes *causes)
{
	tv_json_array(json, "causes");
	tv_for_each_cause(cause, causes) {
		const bool is_counted = cause->domain != TV_NR_DOMAINS;

		tv_json_object(json, NULL);
		tv_json_string(json, "name", cause->name);
		tv_json_string(json, "verdict", tv_verdict_name(cause->verdict));
		tv_json_string(json, "domain", is_counted ? tv_domain_name(cause->domain) : NULL);
		if (is_counted && tv_code_is_public(cause->domain, cause->code))
			tv_json_u64(json, "code", cause->code);
		tv_json_u64(json, "count", cause->count);
		put_share(json, "loss", cause->share);
		tv_json_string(json, "text", cause->meaning);
		tv_json_string(json, "advice", cause->advice);
		tv_json_object_end(json);
	}
	tv_json_array_end(json);
}

static void put_notes(struct tv_json *json, const char *key, const struct tv_notes *notes)
{
	tv_json_array(json, key);
	for (unsigned int i = 0; i < notes->count; i++)
		tv_json_string(json, NULL, notes->note[i].text);
	tv_json_array_end(json);
}

void scan_json_refusal(struct tv_json *json, const char *path, const struct tv_error *err)
{
	tv_json_object(json, NULL);
	tv_json_string(json, "file", path);
	tv_json_null(json, "verdict");
	tv_json_bool(json, "passed", false);
	tv_json_string(json, "error", err->text);
	tv_json_object_end(json);
}

void scan_json(struct tv_json *json, const char *path, const struct tv_scan *scan,
	       const struct tv_tolerance *tolerance)
{
	tv_json_object(json, NULL);
	tv_json_string(json, "file", path);
	tv_json_string(json, "verdict", tv_verdict_name(scan->verdict));
	tv_json_bool(json, "passed", !tv_causes_objection(&scan->causes, tolerance));
	put_share(json, "loss", scan->loss);
	put_causes(json, &scan->causes);
	put_notes(json, "unchecked", &scan->unchecked);
	put_notes(json, "warnings", &scan->warnings);
	tv_json_string(json, "next_command", scan->next_command);
	put_text(json, "next_sysctl", scan->next_sysctl);
	tv_json_string(json, "format", tv_scan_container(scan));
	tv_json_u64(json, "size", scan->size);
	if (scan->is_perf) {
		tv_json_object(json, "perf");
		put_perf(json, &scan->total);
		tv_json_object_end(json);
		tv_json_u64(json, "filtered_samples", scan->filtered_samples);
		tv_json_bool(json, "compressed", scan->info.compressed);
		tv_json_bool(json, "aux_samples", scan->info.events.sample_types & PERF_SAMPLE_AUX);
		put_damage(json, &scan->info.damage);
		put_recorder(json, scan);
		put_rows(json, scan);
	}
	if (scan->aux_format || scan->total.aux_announced)
		put_trace(json, scan);
	if (scan->decoder) {
		put_packets(json, scan->decoder, &scan->trace);
		put_findings(json, scan);
	}
	tv_json_object_end(json);
}
