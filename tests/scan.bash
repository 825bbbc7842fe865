# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What the tests of scan share.

# shellcheck disable=SC2034
PSB=02820282028202820282028202820282
SYNC=${PSB}0223 # with its PSBEND

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# bytes HEX...
bytes() {
	printf '%b' "$(sed 's/ //g; s/../\\x&/g' <<<"$*")"
}

# field FILTER SCAN_ARGUMENT...
field() {
	tracevet scan --json "${@:2}" | jq -crS "$1"
}

need_perf() {
	perf record -q -N -B --no-bpf-event -e cpu-clock:u -o probe.data true 2>/dev/null ||
		skip "perf cannot record here"
}

# record PERF_RECORD_OPTION...: a busy shell, for a tenth of a second or so.
record() {
	perf record -q -N -B --no-bpf-event -e cpu-clock:u "$@" -- bash -c 'for ((i = 0; i < 30000; i++)); do :; done'
}

# stat_of RECORDING TYPE: perf's own count of those records.
stat_of() {
	perf report --stats -i "$1" 2>/dev/null | awk -v type="$2" '$1 == type { print $3; exit }'
}
