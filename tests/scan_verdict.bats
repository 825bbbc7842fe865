#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What scan passes, how much it says was lost, and what it advises.
load helpers
load scan

SPIN='for ((i = 0; i < 30000; i++)); do :; done'
QUIET=(-q -N -B --no-bpf-event)

# A burst of page faults while the recorder is stopped. Their number does not depend on time.
bursty() {
	perf record "${QUIET[@]}" -e page-faults:u -c 1 "$@" -- bash -c \
		'kill -STOP $PPID; for ((i = 0; i < 60; i++)); do : "$(:)"; done; kill -CONT $PPID'
}

# overwrite FILE OFFSET SIZE SOURCE
overwrite() {
	head -c "$3" "$4" | dd of="$1" bs=64K seek="$2" oflag=seek_bytes conv=notrunc status=none
}

@test "scan: each cause of a verdict, beside the healthy recording that is most like it" {
	unit verdict
}

@test "scan: advice and the next command follow from the recording" {
	unit remedy
}

@test "scan: the known cases get their verdicts, and the corpus keeps its own" {
	need_shared cases/scan
	need_shared corpus
	cd "$SHARED"
	while read -r file want; do
		equal "$file $(field '[.verdict, .causes[].name] | join(" ")' "$file")" "$file $want"
	done <<-EOF
		cases/scan/auxtrace-error.data lossy ovr lost
		cases/scan/brand-ignored.data clean
		cases/scan/etm-empty.data empty no_trace
		cases/scan/injected.data lossy noinsn ovr lost no_samples
		cases/scan/map-timeout.data clean
		cases/scan/out-of-order.data clean
		cases/scan/pt-empty.data empty no_trace
		cases/scan/pt-no-psb.data damaged no_psb
		cases/scan/pt-no-psbend.pt damaged no_psbend
		cases/scan/simpleperf-tracing-data.data clean
		cases/scan/simpleperf-userspace-loss.data lossy lost_samples
		cases/scan/trbe-wrap.data clean
		cases/scan/unknown-type.data clean
		corpus/arm/simpleperf-kernel-v0.data lossy aux_truncated
		corpus/arm/simpleperf-small-v0.data clean
		corpus/arm/simpleperf-trbe-v0.data clean
		corpus/flow/foo.pt clean
		corpus/flow/unzip.pt clean
	EOF
}

@test "scan: a real recording is damaged wherever 4 KiB of its trace is zeroed or replaced" {
	need_shared corpus/trace/quipper.intel_pt-4.14.data
	real=$SHARED/corpus/trace/quipper.intel_pt-4.14.data
	mapfile -t psbs < <(LC_ALL=C grep -obUaP '(\x02\x82){8}' "$real" | cut -d : -f 1)
	seq 9000 | gzip >noise
	for source in /dev/zero noise; do
		for at in "${psbs[0]}" "${psbs[1]}" $(seq $((psbs[1] / 4096 * 4096 + 4096)) 4096 "${psbs[-1]}"); do
			cat "$real" >"${source##*/}$at.data"
			overwrite "${source##*/}$at.data" "$at" 4096 "$source"
		done
	done
	above "$(field .verdict . | wc -l)" 60
	equal "$(field 'select(.verdict != "damaged").file' .)" ''
}

@test "scan: raw trace may start in a packet and end in zeros, but not be mostly something else" {
	mktrace default 200000 >trace
	{ tail -c +1000 trace && head -c 100000 /dev/zero; } >ring
	run -0 tracevet scan ring
	contains "$(field '.unchecked[]' ring)" "before a first sync point"
	cat ring trace >hole
	equal "$(field '[.verdict, .findings[].name]' hole)" '["damaged","zero_run"]'
	{ seq 1500000 && bytes "$SYNC" 04; } >late
	equal "$(field '[.verdict, .findings[].name]' late)" '["damaged","no_psb"]'
	bytes "$PSB" >nothing
	equal "$(field .verdict nothing)" empty
}

@test "scan: the recorder's CPU gets the name that cpu gives it" {
	mktrace samples 100 >data
	# The three strings become the architecture, the brand string and the CPU's id.
	LC_ALL=C sed -e 's/\x48\x02\x00\x00\x00\x00\x00\x00/\x40\x03\x00\x00\x00\x00\x00\x00/' \
		-e 's/x86_64\x00\x00\x00/i5-10210U/; s/host\x00\x00/x86_64/; s/6,85,4\x00\x00/6,142,12/' data >comet
	printf '%s\n' 'processor : 0' 'vendor_id : GenuineIntel' 'cpu family : 6' 'model : 142' \
		'model name : i5-10210U' 'stepping : 12' >cpuinfo
	equal "$(field .recorder.cpu_name comet)" "Comet Lake"
	contains "$(tracevet cpu --from cpuinfo)" "GenuineIntel  Comet Lake  "
}

@test "scan: a pipe recording is clean only if it lasts as long as its command" {
	need_perf
	record -o - >whole
	run -0 tracevet scan - <whole
	equal "$(field .unchecked whole)" '[]'
	HOME=$PWD perf inject -b <whole | tracevet scan -
	perf record "${QUIET[@]}" -e cpu-clock:u -m 64 -o - -- bash -c "$SPIN"'; kill -9 $PPID' >killed || :
	run -1 tracevet scan killed
	contains "$output" "killed: damaged"
	contains "$output" "ends before its command did"
}

@test "scan: a --threads directory misses none of its parts" {
	need_perf
	record -o dir --threads
	run -0 tracevet scan dir
	parts=(dir/data.*)
	cp -r dir short
	rm "short/data.$((${#parts[@]} - 1))"
	equal "$(field .damage.text short)" "the directory lacks data.$((${#parts[@]} - 1))"
	# Without -B, perf notes the time of the last sample. Each part then keeps only its first record.
	perf record -q -N --no-bpf-event -e cpu-clock:u --threads -o cut -- bash -c "$SPIN"
	run -0 tracevet scan cut
	for part in cut/data.*; do
		[ ! -s "$part" ] || truncate -s $(($(od -An -tu2 -j6 -N2 "$part"))) "$part"
	done
	contains "$(field .damage.text cut)" "the header's last sample is in none"
	truncate -s 0 dir/data.*
	equal "$(field .verdict dir)" empty
}

@test "scan: an overwrite ring, counts alone, and task switches alone are clean" {
	need_perf
	record -o ring --overwrite -m 1 -c 100000
	contains "$(field '.verdict, .unchecked[]' ring)" $'clean\nWhat the overwrite ring dropped'
	perf stat record -e task-clock:u -o counts -- true 2>/dev/null
	perf record "${QUIET[@]}" -e dummy:u --switch-events -o switches -- sleep 0.01
	run -0 tracevet scan counts switches
	perf record "${QUIET[@]}" -e alignment-faults:u -o none -- true
	run -1 tracevet scan --max-loss 100% none
	contains "$output" "none: empty"
}

@test "scan: the share lost is perf's, and --max-loss and --ignore decide the status" {
	need_perf
	bursty -m 1 -o data
	percent=$(perf report --stdio -i data 2>&1 | sed -n 's/^Processed .* samples and lost \(.*%\)!$/\1/p')
	run -1 tracevet scan data
	contains "$output" "Lost       ${percent:?} of the samples"
	equal "$(field '[.causes[].name]' data)" '["lost_records"]'
	run -1 tracevet scan --max-loss "$((${percent%.*} - 1))%" data
	run -0 tracevet scan --max-loss "$((${percent%.*} + 1))%" data
	contains "$output" "data: lossy"
	run -1 tracevet scan --ignore throttle data
	equal "$(field '[.verdict, .passed]' --ignore throttle --ignore lost_records data)" '["lossy",true]'
}

@test "scan: --max-loss and --ignore refuse what they could only guess at, and pass no damage" {
	bytes "$SYNC" 02f3 >lossy
	bytes "$SYNC" 02f3 05 >damaged
	for option in --max-loss={0.5,101%,-1%,nan%,1%x,} --ignore={nothing,no_trace,pte_bad_opc,'ovf,',}; do
		run -2 tracevet scan "$option" lossy
		contains "$output" "${option%=*} takes"
	done
	run -1 tracevet scan --max-loss 100% lossy
	contains "$(tr -s ' \n' ' ' <<<"$output")" "does not cover ovf, whose share is unknown"
	run -0 tracevet scan --ignore overflow lossy
	run -1 tracevet scan --ignore ovf --max-loss 100% damaged
}

@test "scan: the advised command makes a bursty recording whole" {
	need_perf
	bursty -m 1 -o data
	next=$(field .next_command data)
	contains "$(tracevet scan data)" "$next"
	bash -c "$next"
	run -0 tracevet scan data
}

@test "scan: a folder gives a line for each recording under it, and a tally" {
	mkdir -p results/{a,b/threads,models} elsewhere
	mktrace samples 1000 | tee results/a/{2,10}.data results/b/data elsewhere/x >results/b/threads/data
	bytes "$SYNC" 02f3 >results/b/capture
	mkfifo results/fifo.data
	echo text >results/log
	printf 'PK\3\4' >results/models/net.pt
	printf BZh9 >results/a/perf.data.tar.bz2
	ln -s ../elsewhere/x results/link
	ln -s .. results/a/loop
	run -0 tracevet scan --ignore ovf results
	equal "$output" "results/a/2.data: clean
results/a/10.data: clean
results/b/capture: lossy, tolerated (ovf 1); unchecked: code, kernel's losses
results/b/data: clean
results/b/threads: clean
results/link: clean
6 recordings: 5 clean, 1 lossy (1 tolerated); passed over 5 other files"
	run -1 tracevet scan results

	: >results/a/perf.data
	gzip results/a/2.data
	mv results/b/threads/data{,.0}
	printf x >results/b/threads/data.0
	run -2 --separate-stderr tracevet scan results/
	contains "${lines[-1]}" "7 recordings: 3 clean, 1 lossy, 3 refused"
	equal "$(field 'select(.error).file' results 2>/dev/null)" \
		"$(printf 'results/%s\n' a/2.data.gz a/perf.data b/threads/data.0)"
}
