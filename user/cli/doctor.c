// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <ctype.h>
#include <stdlib.h>

#include <tracevet/x86_pt.h>

#include "cli/commands.h"
#include "lib/base/escape.h"
#include "lib/base/json.h"
#include "lib/doctor/diagnosis.h"
#include "lib/regs/regs.h"

#define NAME_WIDTH 11
#define TEXT_COLUMN (6 + NAME_WIDTH + 1)
#define MAX_AUX_SIZE (1ULL << 40)

struct request {
	const char *from;
	u64 aux_size;
	bool json, save;
};

static void print_paragraph(const char *label, const char *text)
{
	char line[512];

	snprintf(line, sizeof(line), "%s: %s", label, text);
	printf("%*s", TEXT_COLUMN, "");
	cli_wrap(stdout, TEXT_COLUMN, line);
}

static void print_check(const struct tv_check *check)
{
	const enum colour colour = !check->cause   ? COLOUR_GOOD :
				   check->blocking ? COLOUR_BAD :
						     COLOUR_WARN;

	printf("%s%-4s%s  %-*s ", cli_colour(stdout, colour),
	       colour == COLOUR_GOOD ? "ok" :
	       colour == COLOUR_BAD  ? "FAIL" :
				       "warn",
	       cli_colour(stdout, COLOUR_NONE), NAME_WIDTH, check->name);
	cli_wrap(stdout, TEXT_COLUMN, tv_escaped(check->text));
	if (!check->cause)
		return;
	print_paragraph("Fix", check->advice);
	printf("%*s  %s%s%s\n", TEXT_COLUMN, "", cli_colour(stdout, COLOUR_BOLD), check->command,
	       cli_colour(stdout, COLOUR_NONE));
	if (check->cost)
		print_paragraph("Security cost", check->cost);
}

static void print_verdict(const struct tv_diagnosis *d)
{
	const char *separator = " with ";

	printf("\n%sThis user %s trace on this host",
	       cli_colour(stdout, d->can_trace ? COLOUR_GOOD : COLOUR_BAD),
	       d->can_trace ? "can" : "cannot");
	for (enum tv_tracer tracer = 0; tracer < TV_NR_TRACERS; tracer++) {
		if (!d->works[tracer])
			continue;
		if (!d->can_trace) {
			printf(" with buffers of these sizes");
			break;
		}
		printf("%s%s", separator, tv_tracer_title(tracer));
		separator = " and ";
	}
	printf(".%s\n", cli_colour(stdout, COLOUR_NONE));
}

static void print_text(const struct tv_diagnosis *d)
{
	for (unsigned int i = 0; i < d->nr_checks; i++)
		print_check(&d->checks[i]);
	print_verdict(d);
}

static void check_json(struct tv_json *json, const struct tv_host *host,
		       const struct tv_check *check)
{
	tv_json_object(json, NULL);
	tv_json_string(json, "name", check->name);
	tv_json_bool(json, "ok", !check->cause);
	tv_json_string(json, "cause", check->cause ? check->text : NULL);
	tv_json_string(json, "fix", check->cause ? check->command : NULL);
	if (check->cause) {
		tv_json_string(json, "cause_id", check->cause);
		tv_json_bool(json, "blocking", check->blocking);
		tv_json_string(json, "advice", check->advice);
		tv_json_string(json, "security_cost", check->cost);
	} else {
		tv_json_string(json, "detail", check->text);
	}
	if (check->trace) {
		tv_json_string(json, "pmu", check->trace->pmu);
		tv_json_string(json, "cpus", host->cores[check->trace->core].cpus);
	}
	tv_json_object_end(json);
}

static void size_json(struct tv_json *json, const char *key, s64 bytes)
{
	if (bytes == TV_UNLIMITED)
		tv_json_null(json, key);
	else
		tv_json_u64(json, key, bytes);
}

static void findings_json(struct tv_json *json, const struct tv_diagnosis *d)
{
	const struct tv_host *host = d->host;
	struct tv_reg_names regs;

	tv_json_string(json, "hypervisor",
		       *host->system.hypervisor ? host->system.hypervisor : NULL);
	tv_json_object(json, "aux_buffer");
	size_json(json, "largest", d->aux_largest);
	size_json(json, "per_cpu", d->aux_per_cpu);
	size_json(json, "mapped", host->memory.aux_mapped);
	tv_json_string(json, "mmap_pages", d->sizes.ring ? tv_mmap_pages(d->sizes).text : NULL);
	tv_json_object_end(json);

	tv_reg_names(&regs, tv_regs_of(host->system.machine),
		     host->access.regs | host->access.pmu_regs);
	tv_json_array(json, "registers");
	for (unsigned int i = 0; i < regs.count; i++)
		tv_json_string(json, NULL, regs.name[i]);
	tv_json_array_end(json);

	tv_json_array(json, "errata");
	for (enum tv_pt_erratum erratum = 0; erratum < TV_PT_NR_ERRATA; erratum++) {
		if (d->errata >> erratum & 1)
			tv_json_string(json, NULL, tv_pt_erratum_name(erratum));
	}
	tv_json_array_end(json);
}

static void print_json(const struct tv_diagnosis *d)
{
	struct tv_json json = { .out = stdout };

	tv_json_object(&json, NULL);
	tv_json_bool(&json, "can_trace", d->can_trace);
	tv_json_array(&json, "checks");
	for (unsigned int i = 0; i < d->nr_checks; i++)
		check_json(&json, d->host, &d->checks[i]);
	tv_json_array_end(&json);
	findings_json(&json, d);
	tv_json_object_end(&json);
}

/* Takes 512K, 64M or 1GiB, and rounds up to a power of two as perf does. Returns 0 otherwise. */
static u64 parse_size(const char *text)
{
	static const char units[] = "KMG";
	char *end;
	const u64 count = isdigit((u8)*text) ? strtoull(text, &end, 10) : 0;
	const char *unit = count && *end ? strchr(units, toupper((u8)*end++)) : NULL;
	u64 size;

	if (!unit || (*end && strcasecmp(end, "B") != 0 && strcasecmp(end, "iB") != 0))
		return 0;
	size = 1024ULL << 10 * (unit - units);
	if (count > MAX_AUX_SIZE / size)
		return 0;
	return 2ULL << (63 - __builtin_clzll(count * size - 1));
}

static int parse_options(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		{ "aux-size", required_argument, NULL, 'a' },
		{ "from", required_argument, NULL, 'f' },
		{ "json", no_argument, NULL, 'j' },
		{ "save", no_argument, NULL, 's' },
		{},
	};

	for (int opt; (opt = cli_option(argc, argv, options)) != -1;) {
		if (opt == 'a')
			request->aux_size = parse_size(optarg);
		if (opt == 'a' && !request->aux_size)
			return cli_usage_error("--aux-size takes a size such as 64M, not '%s'",
					       optarg);
		if (opt == 'f')
			request->from = optarg;
		request->json |= opt == 'j';
		request->save |= opt == 's';
	}
	if (optind < argc)
		return cli_usage_error("unexpected argument '%s'%s", argv[optind],
				       request->save ? "; --save writes to stdout" : "");
	if (request->save && (request->json || request->aux_size))
		return cli_usage_error("--save makes no diagnosis, so takes no --json or "
				       "--aux-size");
	return EXIT_FINE;
}

static int describe(struct tv_host *host, const char *from, struct tv_error *err)
{
	struct tv_text text;
	int ret;

	if (!from)
		return tv_host_examine(host, err);
	if (tv_text_load(&text, from, TV_HOST_FILE_LIMIT, err))
		return -1;
	ret = tv_host_parse(host, &text, err);
	tv_text_free(&text);
	return ret;
}

static int run_doctor(int argc, char **argv)
{
	struct request request = {};
	struct tv_diagnosis diagnosis;
	struct tv_error err;
	struct tv_host host;

	if (parse_options(&request, argc, argv))
		return EXIT_CANNOT_TELL;
	if (describe(&host, request.from, &err))
		return cli_fail(&err);
	if (request.save) {
		tv_host_write(stdout, &host);
		return EXIT_FINE;
	}
	tv_diagnose(&diagnosis, &host, request.aux_size);
	if (request.json)
		print_json(&diagnosis);
	else
		print_text(&diagnosis);
	return diagnosis.can_trace ? EXIT_FINE : EXIT_FINDING;
}

const struct command cmd_doctor = {
	.name = "doctor",
	.summary = "say whether hardware tracing works here, and if not, why",
	.help = "Usage: tracevet doctor [OPTION]...\n"
		"\n"
		"Records a short trace with Intel PT, Arm SPE, CoreSight or POWER's branch\n"
		"history buffer on each core type, and gives the cause and the fix of whatever\n"
		"fails. Run it as the job's own user. It changes nothing, and exits 1 only if\n"
		"that user cannot trace.\n"
		"\n"
		"Options:\n"
		"  --aux-size SIZE  judge 'perf record -m 256K,SIZE', and not perf's default\n"
		"  --save           print a description of this host instead of a diagnosis\n"
		"  --from FILE      diagnose the host that a saved description is of\n"
		"  --json           print one JSON object\n"
		"\n"
		"Examples:\n"
		"  tracevet doctor\n"
		"  tracevet doctor --aux-size 64M\n"
		"  tracevet doctor --save > host.txt\n"
		"  tracevet doctor --from host.txt\n",
	.run = run_doctor,
};
