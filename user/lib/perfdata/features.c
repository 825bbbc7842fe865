// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdlib.h>
#include <sys/param.h>

#include <tracevet/number.h>

#include "lib/perfdata/features.h"

size_t tv_perf_feature_limit(unsigned int feature)
{
	const bool is_list =
		feature == TV_FEATURE_CMDLINE || feature == TV_FEATURE_SIMPLEPERF_META_INFO;

	return is_list ? 4 << 20 : 256;
}

/* The bytes before the first NUL. */
static struct tv_bytes text_at(const struct tv_bytes *bytes, size_t offset, size_t max_size)
{
	struct tv_bytes text = tv_slice(bytes, offset, max_size);

	text.size = strnlen((const char *)text.start, text.size);
	return text;
}

static char *copy_text(char *string, const struct tv_bytes *text)
{
	string = mempcpy(string, text->start, text->size);
	*string = '\0';
	return string + 1;
}

/* A string is a u32 length and that many bytes, padded with NULs. */
static void take_string(char *string, size_t size, const struct tv_bytes *bytes)
{
	const struct tv_bytes text = text_at(bytes, 4, MIN(tv_get32(bytes, 0), size - 1));

	copy_text(string, &text);
}

/* A count, and that many strings. Part of a command is of no use. */
static void take_command(struct tv_perf_info *info, const struct tv_bytes *bytes)
{
	char *const command = malloc(bytes->size + 1), *end = command;
	size_t at = 4;

	for (u32 left = tv_get32(bytes, 0); command && left; left--) {
		const size_t size = tv_get32(bytes, at);
		const struct tv_bytes text = text_at(bytes, at + 4, size);

		if (!tv_bytes_hold(bytes, at + 4, size)) {
			free(command);
			return;
		}
		end = copy_text(end, &text);
		at += 4 + size;
	}
	free(info->command);
	info->command = command;
	info->command_size = end - command;
}

/* A list like "kernelspace_lost_records=0,userspace_lost_samples=500". */
static void take_record_stat(struct tv_simpleperf *simpleperf, const struct tv_bytes *text)
{
	char list[1024], *rest = list, *value;
	const struct tv_bytes part = tv_slice(text, 0, sizeof(list) - 1);

	copy_text(list, &part);
	while ((value = strsep(&rest, ","))) {
		const char *key = strsep(&value, "=");
		u64 count;

		if (!value || !tv_parse_u64(value, &count))
			continue;
		if (!strcmp(key, "kernelspace_lost_records"))
			simpleperf->ring_lost = count;
		else if (strstr(key, "userspace_lost_"))
			simpleperf->buffer_lost = tv_add_capped(simpleperf->buffer_lost, count);
		else if (strstr(key, "_stack_samples")) /* "cut" and later "truncated" */
			simpleperf->cut_stacks = count;
	}
}

/* Keys and values by turns, each ended by a NUL. */
static void take_meta_info(struct tv_simpleperf *simpleperf, const struct tv_bytes *bytes)
{
	static const char wanted[] = "record_stat";

	simpleperf->is_recorder = true;
	for (size_t at = 0; at < bytes->size;) {
		const struct tv_bytes key = text_at(bytes, at, bytes->size);
		const struct tv_bytes value = text_at(bytes, at + key.size + 1, bytes->size);

		if (key.size == strlen(wanted) && !memcmp(key.start, wanted, key.size))
			take_record_stat(simpleperf, &value);
		at += key.size + value.size + 2;
	}
}

void tv_perf_take_feature(struct tv_perf_info *info, u64 feature, const struct tv_bytes *bytes)
{
	if (feature == TV_FEATURE_OSRELEASE)
		take_string(info->kernel, sizeof(info->kernel), bytes);
	else if (feature == TV_FEATURE_VERSION)
		take_string(info->version, sizeof(info->version), bytes);
	else if (feature == TV_FEATURE_ARCH)
		take_string(info->arch, sizeof(info->arch), bytes);
	else if (feature == TV_FEATURE_CPUDESC)
		take_string(info->cpu_text, sizeof(info->cpu_text), bytes);
	else if (feature == TV_FEATURE_CPUID)
		take_string(info->cpu_id, sizeof(info->cpu_id), bytes);
	else if (feature == TV_FEATURE_CMDLINE)
		take_command(info, bytes);
	else if (feature == TV_FEATURE_SAMPLE_TIME) /* of the first sample, and of the last */
		info->last_sample_time = tv_get64(bytes, 8);
	else if (feature == TV_FEATURE_SIMPLEPERF_META_INFO)
		take_meta_info(&info->simpleperf, bytes);
	else if (feature == TV_FEATURE_SIMPLEPERF_BRANCH_LIST)
		info->simpleperf.has_branch_lists = true;
}
