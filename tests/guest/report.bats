# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Counts that programs report through /dev/tracevet.
load guest

setup_file() {
	load_module
}

teardown_file() {
	unload_modules
}

@test "reports are shown by name, and go to the program that had the errors" {
	tracevet report ipt -13 2
	tracevet report --program decoder IPT PTE_NOMAP 3
	tracevet report cuda 2 9007199254740993
	tracevet report cuda 54321
	echo 'itrace 7' >/dev/tracevet
	rows=$(<"$DEBUGFS/errors")
	contains "$rows" 'domain=ipt name=pte_nomap code=13 count=5 '
	contains "$rows" 'domain=cuda name=cudaErrorMemoryAllocation code=2 count=9007199254740993 '
	contains "$rows" 'domain=cuda name=other count=1 '
	contains "$rows" ' code=7 count=1 '
	contains "$(<"$DEBUGFS/programs")" 'code=13 program=decoder count=3 '
	contains "$(tracevet errors --json)" '"count":9007199254740993,'
}

@test "a malformed, oversized, overflowing or kernel-domain write is refused whole" {
	echo 'cuda 1' >/dev/tracevet
	before=$(grep ^domain "$DEBUGFS/errors")
	for line in 'perf throttle' 'open EBUSY 1' 'pt' 'pt ovf -1' 'pt ovf 1x' 'ipt nonsense' 'ipt 0' \
		'pt ovf 1 a b' 'cuda 1 18446744073709551615' "pt ovf$(printf %200s 1)"; do
		if echo "$line" 2>/dev/null >/dev/tracevet; then fail "accepted: $line"; fi
	done
	printf 'pt ovf 1\npt ovf 1\n' >"$BATS_TEST_TMPDIR/two"
	run ! dd if="$BATS_TEST_TMPDIR/two" of=/dev/tracevet
	equal "$(grep ^domain "$DEBUGFS/errors")" "$before"
}

@test "the device is write-only, and root's" {
	equal "$(stat -c '%a %u' /dev/tracevet)" '600 0'
	run ! cat /dev/tracevet
	run -2 as_nobody tracevet report pt ovf
	contains "$output" 'no permission'
}

@test "concurrent writers lose no count, and past 2,048 programs the rows still add up" {
	local writers=()

	for writer in 1 2 3 4; do
		awk -v writer="$writer" 'BEGIN {
			for (i = 0; i < 1500; i++) {
				print "pt ovf 3 p" (i * writer) % 3000
				fflush()
			}
		}' >/dev/tracevet 3>&- &
		writers+=($!)
	done
	for pid in "${writers[@]}"; do wait "$pid"; done
	equal "$(total ovf)" 18000
	equal "$(total ovf "$DEBUGFS/programs")" 18000
	equal "$(total ovf "$DEBUGFS/users" uid=0)" 18000
	equal "$(grep -c ' first=' "$DEBUGFS/programs")" 2048
	above "$(total ovf "$DEBUGFS/programs" program=other)" 0
}
