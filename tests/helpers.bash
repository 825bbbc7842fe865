# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Loaded by every test that runs on the host.
bats_require_minimum_version 1.5.0

ROOT=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd)
BUILD=$ROOT/build
PATH=$BUILD:$BUILD/tests/tools:$ROOT/scripts:$PATH
SHARED=$ROOT/../shared

# shellcheck source=tests/guest/assert.bash
. "$ROOT/tests/guest/assert.bash"

# Runs tests/unit/NAME.c, built under ASan and UBSan.
unit() {
	"$BUILD/asan/tests/unit/$1" "${@:2}"
}

promtool() {
	"$(unpacked prometheus)/bin/promtool" "$@"
}

# clone DIR: the last commit, as a user would get it.
clone() {
	git -C "$ROOT" rev-parse 2>/dev/null || skip 'this is not a git checkout'
	git clone -q "file://$ROOT" "$1"
}

# shows_equal_counts TEXT: the table at the end of `make demo` has perf's counts twice, and not zero.
shows_equal_counts() {
	local name

	for name in aux_records aux_truncated lost_records; do
		grep -E "^$name +([1-9][0-9]*) +\1$" <<<"$1" || fail "no equal counts of $name" || return
	done
}

# Other people's data is not part of the project.
need_shared() {
	[ -e "$SHARED/$1" ] || skip "../shared/$1 is absent"
}
