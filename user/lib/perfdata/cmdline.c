// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * perf's options end at the first word that is none, so the workload's own -m can be told from
 * perf's only by knowing which options take a value. These are those of perf 4.4 to 7.3.
 */
#include <argz.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/base/escape.h"
#include "lib/perfdata/cmdline.h"

#define LETTERS_WITH_VALUE "CDFGcejkmoprtu"
#define LETTERS_WITH_OPTIONAL_VALUE "ISz"
#define NO_LETTER '-'

static const struct {
	char name[23], letter;
} options_with_value[] = {
	{ "affinity", NO_LETTER },
	{ "branch-filter", 'j' },
	{ "call-graph", NO_LETTER },
	{ "cgroup", 'G' },
	{ "clang-opt", NO_LETTER },
	{ "clang-path", NO_LETTER },
	{ "clockid", 'k' },
	{ "control", NO_LETTER },
	{ "count", 'c' },
	{ "cpu", 'C' },
	{ "delay", 'D' },
	{ "event", 'e' },
	{ "filter", NO_LETTER },
	{ "freq", 'F' },
	{ "ldlat", NO_LETTER },
	{ "max-size", NO_LETTER },
	{ "mmap-flush", NO_LETTER },
	{ "mmap-pages", 'm' },
	{ "num-thread-synthesize", NO_LETTER },
	{ "off-cpu-thresh", NO_LETTER },
	{ "output", 'o' },
	{ "pfm-events", NO_LETTER },
	{ "pid", 'p' },
	{ "proc-map-timeout", NO_LETTER },
	{ "realtime", 'r' },
	{ "setup-filter", NO_LETTER },
	{ "switch-max-files", NO_LETTER },
	{ "switch-output-event", NO_LETTER },
	{ "synth", NO_LETTER },
	{ "tid", 't' },
	{ "uid", 'u' },
	{ "vmlinux", NO_LETTER },
};

/* Steps through the words that follow "record". */
struct walk {
	const struct tv_perf_info *info;
	const char *word;
	bool in_workload;
	char awaited; /* the letter of an option whose value is the next word, or 0 */

	/* If the word holds an option's value: that option, and where the value starts. */
	char letter;
	const char *value;
};

static const char *after(const struct tv_perf_info *info, const char *word)
{
	return argz_next(info->command, info->command_size, word);
}

/* Returns the word "record", or NULL. The first word is perf's path. */
static const char *find_record(const struct tv_perf_info *info)
{
	const char *word = after(info, NULL);

	if (!word || info->simpleperf.is_recorder || strstr(basename(word), "simpleperf"))
		return NULL;
	for (int i = 0; i < 2 && (word = after(info, word)); i++) {
		if (!strcmp(word, "record"))
			return word;
	}
	return NULL;
}

bool tv_perf_is_record_command(const struct tv_perf_info *info)
{
	return find_record(info);
}

const char *tv_perf_subcommand(const struct tv_perf_info *info)
{
	const char *const record = find_record(info);
	const char *const second = record ? after(info, info->command) : NULL;

	return second == record ? "" : second;
}

/* perf takes any start of a name that fits no other. Returns 0 for an option without a value. */
static char letter_of_name(const char *name, size_t length)
{
	if (!strcmp(name, "off-cpu") || !strcmp(name, "switch-output"))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(options_with_value); i++) {
		if (!strncmp(options_with_value[i].name, name, length))
			return options_with_value[i].letter;
	}
	return 0;
}

/* A NULL @value is in the next word. */
static void found(struct walk *walk, char letter, const char *value)
{
	if (value)
		walk->letter = letter;
	else
		walk->awaited = letter;
	walk->value = value;
}

static void take_option(struct walk *walk, const char *word)
{
	if (word[1] == '-') {
		const char *const end = strchrnul(word, '=');

		found(walk, letter_of_name(word + 2, end - word - 2), *end ? end + 1 : NULL);
		return;
	}
	word += strcspn(word, LETTERS_WITH_VALUE LETTERS_WITH_OPTIONAL_VALUE);
	if (*word && strchr(LETTERS_WITH_VALUE, *word))
		found(walk, *word, word[1] ? word + 1 : NULL);
}

static bool step(struct walk *walk)
{
	const char *const word = walk->word ? after(walk->info, walk->word) : NULL;
	const char awaited = walk->awaited;

	walk->word = word;
	walk->letter = walk->awaited = 0;
	if (!word || walk->in_workload)
		return word;
	if (awaited)
		found(walk, awaited, word);
	else if (*word != '-' || !word[1] || !strcmp(word, "--"))
		walk->in_workload = true;
	else
		take_option(walk, word);
	return true;
}

const char *tv_perf_option(const struct tv_perf_info *info, char letter)
{
	struct walk walk = { .info = info, .word = find_record(info) };
	const char *value = NULL;

	while (step(&walk)) {
		if (walk.letter == letter)
			value = walk.value;
	}
	return value;
}

const char *tv_simpleperf_option(const struct tv_perf_info *info, const char *name)
{
	const char *word = info->simpleperf.is_recorder ? after(info, NULL) : NULL;

	while (word && strcmp(word, name) != 0)
		word = after(info, word);
	return word ? after(info, word) : NULL;
}

/* Writes a space and the first @length bytes of @word, so that a shell reads them back as text. */
static void put_word(FILE *out, const char *word, size_t length)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
				    "%+,-./:=@_";

	putc(' ', out);
	if (strspn(word, plain) >= length) {
		fwrite(word, 1, length, out);
		return;
	}
	putc('\'', out);
	for (size_t at = 0, size; at < length; at += size ?: 1) {
		size = tv_printable_length(word + at);
		if (word[at] == '\'')
			fputs("'\\''", out);
		else if (size)
			fwrite(word + at, 1, size, out);
		else
			fprintf(out, "'$'\\x%02x''", (u8)word[at]);
	}
	putc('\'', out);
}

static void put_step(FILE *out, const struct walk *walk, const struct tv_perf_setting *settings,
		     size_t nr_settings)
{
	for (size_t i = 0; i < nr_settings; i++) {
		if (!walk->value || settings[i].letter != walk->letter)
			continue;
		put_word(out, walk->word, walk->value - walk->word);
		fputs(settings[i].value, out);
		return;
	}
	put_word(out, walk->word, strlen(walk->word));
	if (!*walk->word)
		fputs("''", out);
}

char *tv_perf_rewrite_command(const struct tv_perf_info *info,
			      const struct tv_perf_setting *settings, size_t nr_settings)
{
	struct walk walk = { .info = info, .word = find_record(info) };
	const char *const subcommand = tv_perf_subcommand(info);
	char *line = NULL;
	size_t size;
	FILE *out = walk.word ? open_memstream(&line, &size) : NULL;

	if (!out)
		return NULL;
	fputs("perf", out);
	if (*subcommand)
		put_word(out, subcommand, strlen(subcommand));
	fputs(" record", out);
	for (size_t i = 0; i < nr_settings; i++) {
		if (!tv_perf_option(info, settings[i].letter))
			fprintf(out, " -%c %s", settings[i].letter, settings[i].value);
	}
	while (step(&walk))
		put_step(out, &walk, settings, nr_settings);
	fclose(out);
	return line;
}
