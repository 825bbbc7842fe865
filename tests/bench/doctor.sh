#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck source=tests/bench/lib.bash
. "${0%/*}/lib.bash"

# What people try first, to see whether a host can trace.
peer=$(ms 10 "perf record -q -N -B --no-bpf-event -e intel_pt//u -o $WORK/perf.data true")
for format in "" " --json" " --save"; do
	row "doctor$format" "this host" "$(ms 100 "tracevet doctor$format")" ms "perf record true" "$peer" 2
done
row "doctor --from" "a hybrid host" \
	"$(ms 100 "tracevet doctor --from $ROOT/tests/hosts/alder-lake.txt")" ms
