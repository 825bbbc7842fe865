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

# Other people's data is not part of the project.
need_shared() {
	[ -e "$SHARED/$1" ] || skip "../shared/$1 is absent"
}
