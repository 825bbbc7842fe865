// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <ctype.h>
#include <stdlib.h>

#include <tracevet/codes.h>

#include "cli/commands.h"
#include "cli/explain/explain.h"
#include "lib/base/text.h"

#define MAX_INPUT (256 << 20)

static const struct {
	char name[8];
	const struct explainer *explainer;
} id_domains[] = {
	{ "midr", &explain_midr },   { "x86", &explain_x86 },	{ "pvr", &explain_pvr },
	{ "apple", &explain_apple }, { "regs", &explain_regs }, { "packet", &explain_packet },
};

static bool choose_domain(struct query *query, const char *name)
{
	query->codes = tv_domain_by_name(name);
	if (query->codes < TV_NR_DOMAINS) {
		query->domain = tv_domain_name(query->codes);
		query->explainer = &explain_codes;
	}
	for (size_t i = 0; i < ARRAY_SIZE(id_domains); i++) {
		if (!strcasecmp(id_domains[i].name, name)) {
			query->domain = id_domains[i].name;
			query->explainer = id_domains[i].explainer;
		}
	}
	return query->explainer;
}

static void explain_value(struct query *query, const char *value)
{
	const u64 before = query->nr_answers;

	query->value = value;
	if (!query->explainer->look_up(query))
		query->explainer->list(query);
	if (query->nr_answers == before)
		query_answer(query, &(struct answer){ .text = query->explainer->unknown });
}

static int explain_lines(struct query *query)
{
	struct tv_error err;
	struct tv_text text;
	const char *line;

	if (tv_text_load(&text, "-", MAX_INPUT, &err))
		return cli_fail(&err);
	while ((line = tv_text_line(&text))) {
		if (*line)
			explain_value(query, line);
	}
	tv_text_free(&text);
	return query->status;
}

/* Codes are single words. Any other value may have spaces in it, and needs no quotes. */
static int explain_words(struct query *query, char **words, int count)
{
	char *value, *end;
	size_t size = 0;

	if (query->explainer == &explain_codes) {
		for (int i = 0; i < count; i++)
			explain_value(query, words[i]);
		return query->status;
	}
	for (int i = 0; i < count; i++)
		size += strlen(words[i]) + 1;
	end = value = malloc(size);
	if (!value)
		return cli_fail(&(struct tv_error){ .text = "out of memory" });
	for (int i = 0; i < count; i++)
		end += sprintf(end, i ? " %s" : "%s", words[i]);
	explain_value(query, value);
	free(value);
	return query->status;
}

static int list_all(struct query *query)
{
	static const char *const headings[] = { "ID", "NAME", "LIKELY CAUSE", "MEANING", NULL };

	table_begin(&query->table, headings);
	query->explainer->list(query);
	table_end(&query->table, stdout, 0);
	return EXIT_FINE;
}

/* getopt would take -13, -pte_nomap and -EBUSY for options. */
static bool is_option(const char *arg)
{
	return !strncmp(arg, "--", 2) || (arg[0] == '-' && isalpha((u8)arg[1]) && !arg[2]);
}

/* Moves the operands to the front of @argv, and returns how many there are. */
static int parse_options(struct query *query, int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "legacy", no_argument, NULL, 'l' },
		{},
	};
	int count = 0, opt = 0;

	while (optind < argc) {
		if (opt == -1 || !is_option(argv[optind])) {
			argv[count++] = argv[optind++];
			continue;
		}
		opt = cli_option(argc, argv, options);
		query->json |= opt == 'j';
		query->legacy |= opt == 'l';
	}
	return count;
}

static int run_explain(int argc, char **argv)
{
	struct query query = {};
	int count = parse_options(&query, argc, argv);

	if (!count--)
		return cli_usage_error("explain needs a domain, such as ipt, cuda or midr");
	if (!choose_domain(&query, *argv++))
		return cli_usage_error("unknown domain '%s'", argv[-1]);
	if (query.legacy && query.codes != TV_DOMAIN_CUDA)
		return cli_usage_error("--legacy is for the cuda domain");
	if (query.explainer == &explain_regs && count) {
		count--;
		query.regs = tv_regs_of(*argv++);
		if (!query.regs)
			return cli_usage_error("unknown architecture '%s'", argv[-1]);
	}

	if (count <= 0)
		return list_all(&query);
	if (count == 1 && !strcmp(*argv, "-"))
		return explain_lines(&query);
	return explain_words(&query, argv, count);
}

const struct command cmd_explain = {
	.name = "explain",
	.summary = "say what an error code, a CPU id or a packet is",
	.help = "Usage: tracevet explain [OPTION]... DOMAIN [VALUE]...\n"
		"\n"
		"Names a value, says what it means and, for an error, what to try next. A value\n"
		"is decimal, hex or a name in any letter case. With no value the domain's table\n"
		"is listed, and - reads a value a line. An unknown value exits 1.\n"
		"\n"
		"Domains:\n"
		"  perf       the kernel's loss counters, such as aux_truncated\n"
		"  ftrace     what ftrace's buffers lose, such as overrun\n"
		"  open       errors of perf_event_open(), such as EBUSY\n"
		"  pt         Intel PT's overflow packet, ovf\n"
		"  ipt        libipt's errors, negative or not\n"
		"  itrace     the codes that 'perf script --itrace=e' prints\n"
		"  cuda       the CUDA runtime's errors\n"
		"  midr       Arm cores: 0x410fd4f0, or implementer and part, 0x41/0xd4f\n"
		"  x86        x86 CPUs: GenuineIntel-6-8F-8, or the signature 0x806f8\n"
		"  pvr        PowerPC cores: 0x004e1202\n"
		"  apple      Apple devices: Mac14,2\n"
		"  packet     Intel PT packets, as hex bytes\n"
		"  regs ARCH  perf's sample registers, as a mask or as names; ARCH is arm,\n"
		"             arm64, loongarch, mips, powerpc, riscv, s390 or x86\n"
		"\n"
		"Options:\n"
		"  --legacy  number CUDA's errors as its releases before 10.1 did\n"
		"  --json    print one JSON object for each answer\n"
		"\n"
		"Examples:\n"
		"  tracevet explain ipt -13\n"
		"  tracevet explain cuda --legacy 77\n"
		"  tracevet explain midr 0x410fd4f0\n"
		"  tracevet explain regs x86 0xff0fff\n"
		"  tracevet explain regs arm64 x0,lr,sp\n"
		"  tracevet explain packet 3d 01 02\n",
	.run = run_explain,
};
