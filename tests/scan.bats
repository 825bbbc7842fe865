#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
load helpers
load scan

@test "scan: every pair of first bytes decodes as in libipt, with every classifier" {
	unit pt_packets
}

@test "scan: damaged, cut and re-chunked traces match libipt with every classifier" {
	unit pt_scan pieces 250
}

@test "scan: any number of threads gives the same result" {
	unit pt_scan threads 6
}

@test "scan: the threads do not race" {
	# TSan cannot start under the wider address randomisation of newer kernels.
	setarch -R true || skip "address randomisation cannot be turned off here"
	setarch -R "$BUILD/tsan/tests/unit/pt_scan" threads 1 3
}

@test "scan: made-up perf.data of every shape, whole and damaged" {
	unit perfdata
}

@test "scan: a decoder of any format can have several streams in a buffer" {
	unit decoder
}

@test "scan: real recordings match their expected counts, as files and through a pipe" {
	need_shared corpus/trace/EXPECTED.jsonl
	cd "$SHARED/corpus/trace"
	mapfile -t files < <(jq -r .file EXPECTED.jsonl)
	equal "$(field '{file, verdict, perf, pt}' "${files[@]}")" \
		"$(jq -cS '{file, verdict, perf, pt}' EXPECTED.jsonl)"
	equal "$(for file in "${files[@]}"; do tracevet scan --json - < <(cat "$file") || :; done |
		jq -cS 'del(.file)')" "$(field 'del(.file)' "${files[@]}")"
	run -1 tracevet scan --verbose quipper.intel_pt-4.14.data simpleperf.perf_with_missing_aux_data.data
	contains "$output" "Skylake"
	contains "$output" "CoreSight, 0 bytes in 0 streams, payload not decoded"
}

@test "scan: raw, perf.data and piped traces match libipt with each --isa and --threads" {
	mktrace all 1600000 1 >a.pt
	mktrace psb 800000 2 >b.pt
	mktrace file 100000 a.pt >a.data
	want=$(iptscan a.pt | jq -cS .)
	for options in '--isa scalar' '--isa portable --threads 1' '--threads 5'; do
		read -ra options <<<"$options"
		equal "$(field .pt "${options[@]}" a.pt)" "$want"
		equal "$(field .pt "${options[@]}" - < <(cat a.pt))" "$want"
		equal "$(field .findings "${options[@]}" a.data | jq -c 'map(.offset, .tsc)')" \
			"$(field .findings a.pt | jq -c 'map(.offset, .tsc)')"
	done
	# The last record's padding counts as PAD, as it does in perf.
	equal "$(mktrace pipe 300 a.pt b.pt | field '.pt | del(.packets.pad)' -)" \
		"$(iptscan a.pt b.pt | jq -cS 'del(.packets.pad)')"
}

@test "scan: verdicts, statuses, places and advice" {
	bytes 1122 "$SYNC" 04 4d01 >clean
	bytes "$PSB" 19 21430000000000 02f3 >lossy
	bytes "$PSB" 02f3 05 "$PSB" 99ff >damaged
	run -0 tracevet scan clean
	contains "$output" "clean: clean"
	equal "$(field '.trace | [.bytes_before_psb, .bytes_cut]' clean)" '[2,2]'
	run -1 tracevet scan --verbose clean lossy
	contains "$output" "lossy: lossy"
	contains "$output" "....O....  O 1"
	contains "$(tr -s ' \n' ' ' <<<"$output")" "overflow trace 0x18 0x4321"
	contains "$output" "timing packets"
	lacks "$output" $'\e'
	equal "$(field '[.verdict, (.findings[] | .name, .offset)]' damaged)" \
		'["damaged","overflow",16,"pte_bad_opc",18,"pte_bad_packet",35]'
	equal "$(field '[(.findings | length), .findings_left_out]' --findings 1 damaged)" '[1,2]'
}

@test "scan: what is no trace exits 2 with the cause, and other files are still scanned" {
	: >empty
	seq 10000 >text
	bytes "$SYNC" 04 >good
	gzip -k good
	mkdir dir
	printf 'BZh91AY&SY' >perf.data.tar.bz2
	for case in 'empty:is empty' 'text:is no trace' 'absent:No such file' 'good.gz:zcat' \
		'dir:no recording' 'perf.data.tar.bz2:perf archive' "$BUILD/tracevet:ELF" \
		'/dev/zero:is no trace'; do
		run -2 --separate-stderr tracevet scan --json "${case%%:*}" good
		contains "${stderr?}" "${case#*:}"
		equal "$(jq -sc 'map([.file, .verdict, .passed])' <<<"$output")" \
			'[["'"${case%%:*}"'",null,false],["good","clean",true]]'
		contains "$(jq -r .error <<<"$output")" "${case#*:}"
	done
	run -2 tracevet scan
	run -2 tracevet scan --threads 0 good
	run -2 tracevet scan --isa mmx good
}

@test "scan: a file's name and its recorder's strings stay text" {
	mktrace samples 100 | sed 's/x86_64/\x1b[2J"\xff/' >$'a\e"\n'
	run -0 tracevet scan a*
	lacks "$output" $'\e'
	equal "$(field .file a*)" $'a\e"'
}

@test "scan: a file that shrinks while it is read ends in a message" {
	mktrace default 1000000 >trace
	# The dump waits on its full pipe until the file is gone.
	tracevet dump trace 2>message | { read -r && : >trace && cat >/dev/null; }
	equal "${PIPESTATUS[0]}" 2
	contains "$(<message)" "shrank"
}

@test "scan: a slow scan shows progress on a terminal, and nowhere else" {
	mktrace default 3000000 >trace
	slow='{ cat trace; sleep 0.7; cat trace; } | tracevet scan --json -'
	contains "$(script -qc "$slow" /dev/null)" "scanned 4 MiB"
	lacks "$(bash -c "$slow" 2>&1)" scanned
}

@test "scan: fresh recordings match perf's counts" {
	need_perf
	record -o plain --user-regs=ip,sp --sample-cpu
	record -o zstd -z
	record -o dir --threads
	record -o zdir --threads -z
	record -o - >pipe
	for recording in plain zstd dir zdir pipe; do
		above "$(stat_of $recording SAMPLE)" 0
		equal "$(field .perf.samples $recording)" "$(stat_of $recording SAMPLE)"
		equal "$(field .damage $recording)" null
	done
	equal "$(field '.recorder.user_regs | length' plain)" 2
	equal "$(field '[.cpus[] | select(.cpu) | .samples] | add' plain)" "$(stat_of plain SAMPLE)"
	equal "$(field .perf dir/data)" "$(field .perf dir)"
	rm dir/data.0
	equal "$(field .damage.text dir)" "the directory lacks data.0"
}

@test "scan: a recording whose recorder was stopped is lossy, or killed is damaged" {
	need_perf
	perf record -q -N -B --no-bpf-event -e cpu-clock:u -c 100000 -m 1 -o lossy -- bash -c \
		'kill -STOP $PPID; for ((i = 0; i < 50000; i++)); do :; done; kill -CONT $PPID; sleep 0.1'
	equal "$(field '[.verdict, .perf.lost_records + .perf.lost_samples > 0]' lossy)" '["lossy",true]'
	run -137 perf record -q -N -B --no-bpf-event -e cpu-clock:u -o killed -- bash -c 'kill -KILL $PPID'
	run -1 tracevet scan killed
	contains "$output" "killed: damaged"
	contains "$output" "offset $(stat -c %s killed): the header was never finished"
}

@test "dump: FUP shows each IP compression, expanded against the last IP" {
	bytes "$PSB" 1d 3d0102 5d01020304 7d010203040506 9d010203040506 dd0102030405060708 0223 \
		2daabb 8d0000000000f0 71000000000080 "$SYNC" 21aabb >trace
	run -0 tracevet dump trace
	equal "$output" "00000000  psb
00000010  fup ip=suppressed ipbytes=0
00000011  fup ip=0x201 ipbytes=1
00000014  fup ip=0x4030201 ipbytes=2
00000019  fup ip=0x60504030201 ipbytes=3
00000020  fup ip=0x60504030201 ipbytes=4
00000027  fup ip=0x807060504030201 ipbytes=6
00000030  psbend
00000032  tip ip=0x80706050403bbaa ipbytes=1
00000035  tip ip=0x807f00000000000 ipbytes=4
0000003c  tip_pge ip=0xffff800000000000 ipbytes=3
00000043  psb
00000053  psbend
00000055  tip_pgd ip=0xbbaa ipbytes=1"
}

@test "dump: packets that are newer than libipt 2.0, and errors" {
	bytes "$PSB" 0213810e 0253000102030405060708 d98001 d940023412 \
		026384 0c01020304 5907 02b3 0c 9901 05 >trace
	run -1 --separate-stderr tracevet dump trace
	equal "$(cut -c 11- <<<"$output")" "psb
cfe event=1 vector=14 fup=1
evd kind=0 payload=0x807060504030201
trig trbv=0x1 mult=0 fup=1
trig trbv=0x2 mult=0 fup=0 icnt=4660
bbp kind=4 short=1
bip id=1 payload=0x4030201
mtc ctc=0x7
bep fup=1
tnt8 branches=TN
mode exec=64 if=0
error pte_bad_opc"
}

@test "dump: JSON has the packets that scan counts, and perf.data without PT exits 2" {
	mktrace newer 30000 >trace
	mktrace file 1000 trace trace >data
	equal "$(tracevet dump --json data | jq -scS 'group_by(.type) | map({(.[0].type): length}) | add')" \
		"$(field .pt.packets data)"
	mktrace samples 100 >plain
	run -2 tracevet dump plain
	contains "$output" "has no Intel PT"
}
