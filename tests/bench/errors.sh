#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The reader of counters. It has no peer, so it stands beside an empty process.

# shellcheck source=tests/bench/lib.bash
. "${0%/*}/lib.bash"

# snapshot PROGRAMS: eight counters for each.
snapshot() {
	awk -v programs="$1" 'BEGIN {
		n = split("aux_records aux_bytes aux_truncated aux_partial aux_collision lost_records lost_samples throttle", names)
		print "tracevet=programs format=1 epoch=e producer=module start=1 time=1000"
		for (p = 0; p < programs; p++)
			for (i = 1; i <= n; i++)
				printf "domain=perf name=%s pmu=intel_pt program=job%d count=%d last=900\n", names[i], p, rand() * 1e6
		print "end=programs records=" programs * n
	}'
}

empty=$(ms 200 true)
row 'tracevet' 'this host' "$(ms 200 tracevet)" ms true "$empty"
for programs in 25 256; do
	snapshot "$programs" >"$WORK/saved"
	for options in '' '--by program' '--by program --json' --prometheus "--since $WORK/saved"; do
		row "errors ${options% /*}" "$programs programs" "$(ms 100 "tracevet errors --from $WORK/saved $options")" ms true "$empty"
	done
done
