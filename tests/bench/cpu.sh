#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck source=tests/bench/lib.bash
. "${0%/*}/lib.bash"

live="this machine, $(nproc) CPUs"
row "cpu" "$live" "$(ms 300 'tracevet cpu')" ms lscpu "$(ms 300 lscpu)" 2
row "cpu --json" "$live" "$(ms 300 'tracevet cpu --json')" ms "lscpu -J" "$(ms 300 'lscpu -J')" 2

for format in cpuid-r instlatx64 libcpuid cpuinfo-{x86,arm,ppc}; do
	cpudump "$format" 128 >"$WORK/$format.128"
	cpudump "$format" 1024 >"$WORK/$format.1024"
	small=$(ms 50 "tracevet cpu --from $WORK/$format.128")
	row "cpu --from" "$format, 128 CPUs" "$small" ms
	row "cpu --from" "$format, 1,024 CPUs" "$(ms 50 "tracevet cpu --from $WORK/$format.1024")" ms \
		"10 times 128 CPUs" "$(jq -n "$small * 10")" 1
done

big=$WORK/cpuid-r.1024
row "cpu --json --from" "cpuid-r, 1,024 CPUs" "$(ms 50 "tracevet cpu --json --from $big")" ms \
	"cpuid -f" "$(ms 3 "cpuid -f $big")" 2
