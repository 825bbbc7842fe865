# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The guest's second disk is the image from scripts/bpftrace-image.
# shellcheck disable=SC2016,SC2154 # $i is bpftrace's, and bats sets $stderr
load ../guest/guest
load ../guest/run
load ../guest/ringbuf
load producer

LIBS=/mnt/lib/x86_64-linux-gnu
BPFTRACE=("$LIBS/ld-linux-x86-64.so.2" --library-path "$LIBS" /mnt/bin/bpftrace)

setup_file() {
	mount -t squashfs -o ro /dev/vdb /mnt
}

teardown_file() {
	umount /mnt
}

# Five bursts of 100 lines, each of which is more than a page holds.
BURSTS='interval:ms:100 /@bursts < 5/ {
		@bursts++; $i = 0;
		while ($i < 100) { printf("line %d %d %d %d %d\n", $i, 2, 3, 4, 5); $i++; }
	}
	interval:s:1 /@bursts >= 5/ { exit(); }'

@test "it fails with the count that bpftrace gives, and passes with the pages that are advised" {
	need_probe
	BPFTRACE_PERF_RB_PAGES=1 run -1 --separate-stderr tracevet run --output said \
		"${BPFTRACE[@]}" -e "$BURSTS"
	lost=$(awk '/^Lost [0-9]+ events/ { n += $2 } END { print n }' <<<"$output"$'\n'"$stderr")
	above "$lost" 0
	grep -E "ringbuf_drops +ringbuf .* $lost( |\$)" said || fail "not $lost in: $(<said)"
	equal "$(grep -c ^line <<<"$output")" $((500 - lost))

	[[ $(<said) =~ is[[:space:]]+([0-9]+)[[:space:]]+pages ]]
	BPFTRACE_PERF_RB_PAGES=${BASH_REMATCH[1]} watch "${BPFTRACE[@]}" -e "$BURSTS"
	equal "$status:$(grep -c ^line <<<"$output")" 0:500
}
