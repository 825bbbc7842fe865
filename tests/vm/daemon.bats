#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
load ../helpers

@test "under lockdown: three equal answers, and Prometheus alerts on real loss" {
	cd "$ROOT"
	run -0 vm --kernel 6.12 --copy tests/guest --copy tests/vm/daemon --copy scripts/prometheus/alerts.yml \
		--copy scripts/grafana/tracevet.json --copy scripts/systemd/tracevetd.service \
		--copy "$(unpacked prometheus)/bin/prometheus" -- 'bats --timing daemon/lockdown.bats'
	lacks "$output" "# skip"
}
