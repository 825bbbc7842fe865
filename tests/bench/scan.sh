#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# tracevet scan and dump, beside a pt_pkt_next() loop on libipt and beside perf. Inputs are in the
# page cache. SCAN_MIB and SCAN_HUGE_GIB make them smaller, for a quick look.

# shellcheck source-path=SCRIPTDIR
. "${0%/*}/lib.bash"
cd "$WORK"

MIB=${SCAN_MIB:-256}
HUGE_GIB=${SCAN_HUGE_GIB:-10}
CPUS=(cpu0 cpu1 cpu2 cpu3)

# make_kind KIND: a trace for each CPU, and all of them as raw and as perf.data.
make_kind() {
	local cpu

	for cpu in "${CPUS[@]}"; do
		mktrace "$1" $((MIB << 18)) "${cpu#cpu}" >"$cpu" &
	done
	wait
	mktrace file 2000000 "${CPUS[@]}" >data
	cat "${CPUS[@]}" | dd of=raw bs=4M iflag=fullblock status=none
	sync data raw "${CPUS[@]}"
}

# A result counts only if it is libipt's.
check_counts() {
	[ "$(tracevet scan --json raw | jq -cS .pt)" = "$(iptscan raw | jq -cS .)" ] ||
		{ echo "scan.sh: tracevet and libipt disagree" >&2 && exit 1; }
}

has_isa() {
	[[ $(tracevet scan --isa "$1" /dev/null 2>&1) != *'cannot run'* ]]
}

# bench_kind KIND TARGET [ONE_THREAD_TARGET]
bench_kind() {
	local input="$MIB MiB, $1" isa target

	libipt=$(ms 2 "iptscan raw")
	row "scan, raw" "$input" "$(ms 9 "tracevet scan raw")" ms libipt "$libipt" "$2"
	row "scan, perf.data" "$input" "$(ms 9 "tracevet scan data")" ms libipt "$libipt" "$2"
	for isa in avx512: "avx2:${3-}" portable:4 scalar:; do
		target=${isa#*:} isa=${isa%:*}
		! has_isa "$isa" || row "scan, one thread, $isa" "$input" \
			"$(ms 3 "tracevet scan --threads 1 --isa $isa raw")" ms libipt "$libipt" "$target"
	done
}

bench_shapes() {
	local size piped

	row "scan --json" "$MIB MiB, default" "$(ms 9 "tracevet scan --json raw")" ms libipt "$libipt" 40
	dd if=raw of=data bs=4K conv=fsync status=none
	row "scan, raw" "$MIB MiB, default, cached in 4 KiB pages" "$(ms 9 "tracevet scan data")" ms \
		libipt "$libipt" 40
	for size in 128 512 4096; do
		mktrace file $size "${CPUS[@]}" >data
		sync data
		row "scan, perf.data" "$MIB MiB in AUX records of $size B" \
			"$(ms 9 "tracevet scan data")" ms libipt "$libipt" 20
	done
	piped=$(ms 9 "sh -c 'cat raw | tracevet scan -'")
	row "scan -" "$MIB MiB through a pipe" "$piped" ms "a bare pipe" \
		"$(ms 9 "sh -c 'cat raw | cat'")" 0.8
	row "scan -" "$MIB MiB through a pipe" "$piped" ms libipt "$libipt"
	mktrace pipe 2000000 "${CPUS[@]}" >data
	row "scan -" "$MIB MiB of perf.data through a pipe" \
		"$(ms 9 "sh -c 'cat data | tracevet scan -'")" ms libipt "$libipt"

	head -c $(((MIB << 20) / 10)) raw >tenth
	row "scan, raw" "a tenth of that" "$(ms 21 "tracevet scan tenth")" ms libipt "$(ms 3 "iptscan tenth")"
}

# The peak counts the pages of the file that are mapped at the time, too.
bench_memory() {
	local i peak

	for ((i = 0; i < HUGE_GIB * 1024 / MIB; i++)); do
		cat raw
	done >huge
	peak=$(command time -f %M tracevet scan huge 2>&1 >/dev/null | tail -n 1) || :
	row "scan, peak memory" "$HUGE_GIB GiB" $((peak / 1024)) MiB "the limit" 64 1
	rm huge
}

bench_samples() {
	local mib

	for mib in $((MIB / 10 + 1)) "$MIB"; do
		mktrace samples $((mib << 20)) >data
		sync data
		row "scan, perf.data" "$mib MiB of samples" "$(ms 9 "tracevet scan data")" ms \
			"perf report --stats" "$(ms 3 "perf report --stats -i data")" 5
	done
}

bench_folder() {
	local i

	mkdir folder
	mktrace lossy 65536 >data
	for ((i = 0; i < 200; i++)); do
		cp data "folder/$i.data"
	done
	row "scan, a folder" "200 lossy recordings of 64 KiB" "$(ms 9 "tracevet scan folder")" ms \
		"perf report --stats" "$(ms 1 "find folder -type f -exec perf report --stats -i {} ;")" 5
}

bench_dump() {
	local kib perf

	for kib in 1024 10240; do
		mktrace default $((kib << 10)) >trace
		mktrace file 2000000 trace >data
		perf=$(ms 1 "perf report -D -i data")
		row dump "$kib KiB" "$(ms 5 "tracevet dump data")" ms "perf report -D" "$perf" 20
		row "dump --json" "$kib KiB" "$(ms 5 "tracevet dump --json data")" ms "perf report -D" "$perf"
	done
}

for kind in cyc psb tnt ptw default; do
	make_kind $kind
	check_counts
	if [ $kind = ptw ]; then
		bench_kind $kind 15
	else
		bench_kind $kind 40 20
	fi
done
bench_shapes
bench_memory
bench_samples
bench_folder
bench_dump
