// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Codes, counters and CPUs through <libtracevet.h>. */
#include "library.h"

#define ALL_WATCHED                                    \
	"tracevet=sources format=1 epoch=%s\n"         \
	"source=aux state=active missed=0\n"           \
	"source=lost_records state=active missed=%d\n" \
	"end=sources records=2\n"

static struct tracevet_error error;

static struct tracevet_counters *load_text(const char *text)
{
	const struct scratch file = scratch_file(text, strlen(text));
	struct tracevet_counters *counters = tracevet_counters_load(file.path, true, &error);

	close(file.fd);
	return counters;
}

static struct tracevet_counters *reading(const char *epoch, int lost, int foreign, int missed)
{
	char text[1024];

	snprintf(text, sizeof(text),
		 "tracevet=programs format=1 epoch=%s producer=module start=5 time=9\n"
		 "domain=perf name=lost_records pmu=cpu program=perf count=%d ring=4096\n"
		 "domain=tpu name=stall code=7 program=train count=%d\n"
		 "end=programs records=2\n" ALL_WATCHED,
		 epoch, lost, foreign, epoch, missed);
	return load_text(text);
}

/* Frees @now. */
static enum tracevet_status judge_since(struct tracevet_counters *now,
					const struct tracevet_counters *earlier)
{
	struct tracevet_counters *change = tracevet_counters_since(now, earlier, &error);

	if (change)
		tracevet_counters_judge(change, NULL, &error);
	tracevet_counters_free(change);
	tracevet_counters_free(now);
	return error.code;
}

static void test_judgements(void)
{
	struct tracevet_counters *earlier = reading("a", 3, 1, 0);

	check_eq(judge_since(reading("a", 3, 1, 0), earlier), TRACEVET_OK);
	check_eq(judge_since(reading("a", 4, 1, 0), earlier), TRACEVET_E_FINDING);
	check_eq(judge_since(reading("a", 3, 2, 0), earlier), TRACEVET_E_FINDING);
	check_str(error.message, "there were errors (tpu stall)");
	check_eq(judge_since(reading("a", 3, 1, 1), earlier), TRACEVET_E_UNWATCHED);
	check_eq(judge_since(reading("b", 0, 0, 0), earlier), TRACEVET_E_UNWATCHED);
	check(strstr(error.message, "restarted"));
	check_eq(judge_since(reading("b", 3, 0, 0), earlier), TRACEVET_E_FINDING);
	check_eq(judge_since(reading("a", 2, 1, 0), earlier), TRACEVET_E_USAGE);
	check_eq(judge_since(NULL, earlier), TRACEVET_E_USAGE);
	tracevet_counters_free(earlier);
	check(!load_text("tracevet=programs format=1 epoch=a\n") && error.code == TRACEVET_E_INPUT);
}

static void test_rows(void)
{
	struct tracevet_counters *first = reading("a", 3, 1, 2);
	char *text = tracevet_counters_snapshot(first, NULL);
	struct tracevet_counters *again = load_text(text);
	const struct tracevet_counter *row = tracevet_counters_row(again, 0);

	check(row->size == sizeof(*row) && row->count == 3 && row->is_finding);
	check_str(row->labels[0].value, "cpu");
	check_str(row->labels[1].name, "program");
	check(!row->labels[2].name);
	check(strstr(row->advice, "The ring held 4K."));
	row = tracevet_counters_row(again, 1);
	check_str(row->domain, "tpu");
	check(row->code == 7 && !row->advice && !tracevet_counters_row(again, 2));
	check(!tracevet_counters_source(again, 0)->shortfall);
	check(strstr(tracevet_counters_source(again, 1)->shortfall, "missed 2"));
	check_eq(tracevet_counters_reading(again)->time, 9);
	free(text);

	text = tracevet_counters_metrics(again, NULL);
	check(strstr(text, "\ntracevet_errors_total{domain=\"tpu\",name=\"stall\"} 1\n"));
	free(text);
	tracevet_counters_free(first);
	tracevet_counters_free(again);
}

static void test_codes(void)
{
	size_t nr_codes = 0;
	const char *domain;
	long code;

	for (size_t i = 0; (domain = tracevet_domain_name(i)); i++) {
		for (size_t j = 0; (code = tracevet_code_at(domain, j)) >= 0; j++, nr_codes++) {
			check_eq(tracevet_code_find(domain, tracevet_code_name(domain, code)),
				 code);
			check(*tracevet_code_meaning(domain, code) &&
			      *tracevet_code_advice(domain, code));
		}
	}
	check(nr_codes > 200);
	check_str(tracevet_code_name("IPT", -13), "pte_nomap");
	check_str(tracevet_code_name("open", -13), "EACCES");
	check_str(tracevet_code_name("cuda", 700), "cudaErrorIllegalAddress");
	check_eq(tracevet_code_find("cuda", "illegaladdress"), 700);
	check(!tracevet_code_name("cuda", -700) && !tracevet_code_name("cuda", 700 + (1L << 32)));
	check(!tracevet_code_name("tpu", 0) && !tracevet_code_advice(NULL, 0));
	check(tracevet_code_find("tpu", "x") == -1 && tracevet_code_at("tpu", 0) == -1);
	check_eq(tracevet_report("perf", 1, 1, NULL, NULL), TRACEVET_E_USAGE);
	check_eq(tracevet_report("cuda", 0, 1, NULL, NULL), TRACEVET_E_USAGE);
}

static void test_cpus(void)
{
	static const char dump[] = "processor : 0\nCPU implementer : 0x41\nCPU architecture: 8\n"
				   "CPU variant : 0x3\nCPU part : 0xd0c\nCPU revision : 1\n";
	struct tracevet_cpus *cpus =
		tracevet_cpus_read(scratch_file(dump, strlen(dump)).path, &error);
	const struct tracevet_core_type *type = tracevet_cpus_type(cpus, 0);

	check_str(type->name, "Neoverse N1");
	check_str(type->cpus, "0");
	check_eq(type->id, 0x413fd0c1);
	check_str(tracevet_cpus_offline(cpus), "");
	check(!tracevet_cpus_type(cpus, 1));
	tracevet_cpus_free(cpus);
	check(!tracevet_cpus_read("/dev/null", &error) && error.code == TRACEVET_E_INPUT);
}

int main(void)
{
	test_judgements();
	test_rows();
	test_codes();
	test_cpus();
	return 0;
}
