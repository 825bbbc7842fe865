# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Loaded by every test that runs inside a guest. Starting a process is slow there, so the helpers
# keep to the shell. A test file leaves no module loaded and no setting changed.
[ -z "${BATS_VERSION-}" ] || bats_require_minimum_version 1.5.0

# shellcheck source=tests/guest/assert.bash
. "${BASH_SOURCE[0]%/*}/assert.bash"

DEBUGFS=/sys/kernel/debug/tracevet

load_module() {
	insmod /root/tracevet.ko "$@"
}

# load_test_pmu [PARAMETER=VALUE]...: see tests/kmod/testpmu.c
load_test_pmu() {
	insmod /root/testpmu.ko "$@"
}

address_of() {
	awk -v name="$1" '$3 == name { print "0x" $1; exit }' /proc/kallsyms
}

unload_modules() {
	[ ! -d /sys/module/testpmu ] || rmmod testpmu
	[ ! -d /sys/module/tracevet ] || rmmod tracevet
}

# set_test_pmu PARAMETER VALUE
set_test_pmu() {
	echo "$2" >"/sys/module/testpmu/parameters/$1"
}

# Linux 7.3 no longer lets it be switched off.
switch_ftrace_off() {
	echo 0 >/proc/sys/kernel/ftrace_enabled || skip 'this kernel cannot switch ftrace off'
}

switch_ftrace_on() {
	echo 1 >/proc/sys/kernel/ftrace_enabled
}

# as_nobody COMMAND...
as_nobody() {
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

# The sample rate above which `lose throttle` is throttled; restore it with 100000.
set_sample_rate() {
	echo "$1" >/proc/sys/kernel/perf_event_max_sample_rate
}

# total NAME [FILE] [LABEL=VALUE]: the sum of a counter's rows in an errors or programs file.
total() {
	awk -v name="name=$1" -v label="${3:+ $3 }" '
		$2 == name && (label == "" || index($0, label)) { sub(/.* count=/, ""); sum += $1 }
		END { printf "%.0f\n", sum }' "${2:-$DEBUGFS/errors}"
}

# time_off_is SEEN MS: MS lies between the bounds that `record stall` printed, give or take rounding.
time_off_is() {
	[[ $1 =~ least=([0-9]+).*most=([0-9]+) ]] || fail "no bounds in: $1"
	above "$2" $((BASH_REMATCH[1] - 2)) && above $((BASH_REMATCH[2] + 2)) "$2"
}

# save NAME: keeps the errors file as $BATS_TEST_TMPDIR/NAME.
save() {
	cat "$DEBUGFS/errors" >"$BATS_TEST_TMPDIR/$1"
}

# agree SEEN BEFORE AFTER: each name=value line of SEEN, as from `lose`, is what that counter gained
# between two errors files.
agree() {
	[ -n "$1" ] || fail "the recorder printed nothing"
	SEEN=$1 awk '
		/^domain=/ { name = substr($2, 6); sub(/.* count=/, ""); gain[name] += NR == FNR ? -$1 : $1 }
		END {
			for (i = split(ENVIRON["SEEN"], lines, "\n"); i; i--) {
				split(lines[i], pair, "=")
				if (gain[pair[1]] + 0 != pair[2] + 0)
					wrong += differ(pair[1], pair[2], gain[pair[1]])
			}
			exit wrong
		}
		function differ(name, saw, counted) {
			printf "%s: the recorder saw %s, tracevet counted %.0f\n", name, saw, counted
			return 1
		}' "$2" "$3"
}
