#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The metrics text, and the files for operators.
load helpers

# sums METRIC <TEXT: the nonzero totals of a metric by domain and name.
sums() {
	awk -v metric="$1" '{ name = $1; sub(/\{.*/, "", name) }
		name == metric && $NF {
			key = match($0, /\{domain="[a-z]+",name="[^"]+"/) ? substr($0, RSTART, RLENGTH) : ""
			sum[key] += $NF
		}
		END { for (key in sum) print key, sum[key] }' | sort
}

@test "metrics of random hosts with odd names pass promtool, repeat no series and add up" {
	for seed in {1..8}; do
		text=$(unit prometheus "$seed")
		promtool check metrics <<<"$text"
		equal "$(awk '!/^#/ { $NF = ""; print }' <<<"$text" | sort | uniq -d)" ""
		equal "$(LC_ALL=C tr -d '\n -~\200-\377' <<<"$text")" ""
		for metric in errors aux_records aux_bytes; do
			equal "$(sums "tracevet_program_${metric}_total" <<<"$text")" \
				"$(sums "tracevet_${metric}_total" <<<"$text")"
		done
		above "$(sums tracevet_errors_total <<<"$text" | wc -l)" 0
	done
}

@test "a fixed label has a zero if its source is up, and only then" {
	local ups=0 downs=0

	for seed in {1..8}; do
		text=$(unit prometheus "$seed")
		if [[ $text == *'tracevet_source_up{source="open"} 1'* ]]; then
			contains "$text" 'tracevet_errors_total{domain="open",name="EBUSY"} 0'
			ups=$((ups + 1))
		else
			lacks "$text" EBUSY
			downs=$((downs + 1))
		fi
	done
	above "$ups" 0
	above "$downs" 0
}

# metrics ROW...: of a host that has counted these perf rows.
metrics() {
	local head='format=1 epoch=e producer=module start=1 time=1'

	{
		echo "tracevet=programs $head"
		printf 'domain=perf %s program=perf last=1\n' "$@"
		echo "end=programs records=$#"
		echo "tracevet=sources $head"
		printf 'source=%s state=active missed=0\n' aux lost_records
		echo "end=sources records=2"
	} >"$BATS_TEST_TMPDIR/saved"
	tracevet errors --prometheus --from "$BATS_TEST_TMPDIR/saved"
}

# alerts_are NAME ROW...: only that alert fires, or none for "", on a host that counts the rows each minute.
alerts_are() {
	local want='[]'

	metrics "${@:2}" >"$BATS_TEST_TMPDIR/metrics"
	[ -z "$1" ] || want="[{labels: '{alertname=\"$1\"}', value: 1}]"
	cat >"$BATS_TEST_TMPDIR/test.yml" <<-EOF
		rule_files: [$ROOT/scripts/prometheus/alerts.yml]
		tests: [{interval: 1m, input_series: [
		$(awk '/^[^#]*_total/ { print "{series: \047" $1 "\047, values: 0+" $2 "x5}," }' "$BATS_TEST_TMPDIR/metrics")
		], promql_expr_test: [{expr: group by (alertname) (ALERTS), eval_time: 5m, exp_samples: $want}]}]
	EOF
	promtool test rules "$BATS_TEST_TMPDIR/test.yml"
}

@test "a collision raises an alert on Arm SPE, and none where it is a wrap of a TRBE buffer" {
	local trbe=('name=aux_'{records,collision}' pmu=cs_etm count=1000')

	alerts_are "" "${trbe[@]}"
	run -0 tracevet errors --check --from "$BATS_TEST_TMPDIR/saved"
	text=$(<"$BATS_TEST_TMPDIR/metrics")
	contains "$text" 'tracevet_errors_total{domain="perf",name="aux_collision"} 0'
	contains "$text" '_harmless_total{domain="perf",name="aux_collision",pmu="cs_etm",program="perf"} 1000'
	run -1 grep '^tracevet_program_.*error' <<<"$text"

	alerts_are TracevetAuxLossRate "${trbe[@]}" 'name=aux_'{records,collision}' pmu=arm_spe_0 count=70'
	contains "$(<"$BATS_TEST_TMPDIR/metrics")" 'tracevet_errors_total{domain="perf",name="aux_collision"} 70'
}

@test "times and paused records have series of their own, and only time off raises an alert" {
	local rows=('name=aux_records pmu=intel_pt count=10' 'name=aux_on_ms pmu=intel_pt count=9005'
		'name=paused_records pmu=software count=400')

	alerts_are "" "${rows[@]}"
	alerts_are TracevetTracingOff "${rows[@]}" 'name=aux_off_ms pmu=intel_pt count=91040'
	text=$(<"$BATS_TEST_TMPDIR/metrics")
	promtool check metrics <<<"$text"
	contains "$text" $'\ntracevet_aux_off_seconds_total 91.040\n'
	contains "$text" 'tracevet_program_aux_on_seconds_total{pmu="intel_pt",program="perf"} 9.005'
	contains "$text" $'\ntracevet_paused_records_total 400\n'
	equal "$(sums tracevet_errors_total <<<"$text")$(sums tracevet_program_errors_total <<<"$text")" ""
	lacks "$text" _ms
}

@test "the alert rules pass their cases, and each has one that fires and one that does not" {
	cd "$ROOT/scripts/prometheus"
	promtool check rules alerts.yml
	promtool test rules alerts_test.yml
	for cases in '^ *alertname: ' 'exp_alerts: \[\]'; do
		equal "$(grep "$cases" alerts_test.yml | grep -o 'Tracevet[A-Za-z]*' | sort -u)" \
			"$(grep -o 'Tracevet[A-Za-z]*' alerts.yml | sort -u)"
	done
}

@test "a PMU's verdict is doctor's, is about the host, and is tried again only when it is due" {
	text=$(unit survey "$ROOT/tests/hosts/neoverse.txt" "$BATS_TEST_TMPDIR/pmus")
	promtool check metrics <<<"$text"
	equal "$(grep -v '^#' <<<"$text")" 'tracevet_pmu_info{pmu="arm_spe_0"} 1
tracevet_can_trace{pmu="cs_etm",cause_id="firmware"} 0
tracevet_pmu_untried{pmu="arm_spe_0",cause_id="busy"} 1'
}

@test "systemd accepts the unit and rates its exposure below 3" {
	local unit=$BATS_TEST_TMPDIR/tracevetd.service

	command -v systemd-analyze || skip "systemd is not installed"
	sed "s|/usr/bin/tracevetd|$BUILD/tracevetd|" "$ROOT/scripts/systemd/tracevetd.service" >"$unit"
	run -0 systemd-analyze verify --man=no "$unit"
	lacks "$output" tracevetd.service
	systemd-analyze security --offline=true --threshold=30 "$unit"
}
