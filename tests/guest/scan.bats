# SPDX-License-Identifier: GPL-2.0-only OR MIT
# scan on each architecture: its vector code, and what its perf writes.
load guest
load perf

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

@test "scan's portable vector code counts what its scalar code does" {
	local packets='\2\202\2\202\2\202\2\202\2\202\2\202\2\202\2\202\x19\1\2\3\4\5\6\7\2\x73\1\2\0\3\1'
	packets+='\2\3\x19\0\x99\1\2\x43\1\2\3\4\5\6\2\x23\x7d\1\2\3\4\5\6\0\0\xfe\4\x2d\2\202\x59\x59'
	packets+='\3\7\2\7\1\2\2\x12\1\2\3\4\x31\1\2\1\2\xf3\x4d\1\2\3\4\4\4\5'

	printf "$packets%.0s" {1..4000} >trace
	run -1 tracevet scan --json --findings 4000 --isa scalar --threads 1 trace
	contains "$output" '"ovf":4000,"ptw":4000},"errors":{"bad_opc":4000,"bad_packet":0}'
	equal "$(tracevet scan --json --findings 4000 --isa portable trace)" "$output"
}

@test "scan counts the samples that perf does, and tells the architecture" {
	"${PERF_RECORD[@]}" -o data -e page-faults -c 1 -- true
	samples=$(perf report --stats -i data 2>/dev/null | awk '$1 == "SAMPLE" { print $3; exit }')
	above "$samples" 0
	run -0 tracevet scan --json data
	contains "$output" "\"perf\":{\"samples\":$samples,"
	contains "$output" "\"arch\":\"$(uname -m)\""
}
