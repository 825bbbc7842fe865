# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The guest's half of scripts/demo.
set -eu
# shellcheck source=tests/guest/perf.bash
. ./perf.bash

show() {
	printf '\n$ %s\n' "$*"
	"$@" || echo "(exit status $?)"
}

echo "This guest has no tracing hardware, so a test PMU stands in for Intel PT."
show insmod testpmu.ko nmi=1 period_us=10000 partial_every=10
show insmod tracevet.ko

echo
echo "Stock perf records twice, and is stalled both times, as on an overloaded host."
lossy_pt_recording pt.data
lossy_sampling faults.data
echo "Both exited 0."

show tracevet
show tracevet scan pt.data

tracevet errors --json >counted.json
printf '\n%-15s %9s %9s\n' '' "perf's own" tracevet
status=0
while IFS='=' read -r name saw; do
	counted=$(jq --arg name "$name" '[.counters[] | select(.name == $name).count] | add' counted.json)
	printf '%-15s %10s %9s\n' "$name" "$saw" "$counted"
	[ "$saw" = "$counted" ] || status=1
done < <(perf_aux_counts pt.data && perf_lost_records faults.data)
[ "$status" = 0 ] || echo "The counts differ." >&2
exit "$status"
