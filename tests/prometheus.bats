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

@test "the alert rules pass their cases, and each rule has one" {
	cd "$ROOT/scripts/prometheus"
	promtool check rules alerts.yml
	promtool test rules alerts_test.yml
	equal "$(grep -o 'Tracevet[A-Za-z]*' alerts_test.yml | sort -u)" \
		"$(grep -o 'Tracevet[A-Za-z]*' alerts.yml | sort -u)"
}

@test "systemd accepts the unit and rates its exposure below 3" {
	local unit=$BATS_TEST_TMPDIR/tracevetd.service

	command -v systemd-analyze || skip "systemd is not installed"
	sed "s|/usr/bin/tracevetd|$BUILD/tracevetd|" "$ROOT/scripts/systemd/tracevetd.service" >"$unit"
	run -0 systemd-analyze verify --man=no "$unit"
	lacks "$output" tracevetd.service
	systemd-analyze security --offline=true --threshold=30 "$unit"
}
