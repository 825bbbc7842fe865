# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck disable=SC2154 # bats sets $output
load ../helpers
load root

@test "make demo works alone on a bare system, and ends with counts equal to perf's own" {
	on_bare_system 'make demo'
	shows_equal_counts "$output"
}
