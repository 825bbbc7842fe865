#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# How ftrace's counts are judged. guest/ftrace.bats has how they are made.
load helpers

READER='name=readers instance=a count=1'

# check STATE ROW [OPTION]...: a snapshot whose ftrace source is in that state.
check() {
	local header='format=1 epoch=e producer=module start=1 time=2'

	printf '%s\n' "tracevet=errors $header" "domain=ftrace $2" 'end=errors records=1' \
		"tracevet=sources $header" "source=ftrace $1" 'source=aux state=active missed=0' \
		'end=sources records=2' >"$BATS_TEST_TMPDIR/snapshot"
	run tracevet errors --check --from "$BATS_TEST_TMPDIR/snapshot" "${@:3}"
}

@test "ftrace: a reader's loss fails, unless its own name is ignored" {
	for name in overrun dropped; do
		check 'state=active missed=0' "name=$name instance=a count=5" --max-loss 50% --json
		equal "$status" 1
		contains "$output" "data was lost ($name)"
		check 'state=active missed=0' "name=$name instance=a count=5" --ignore "$name"
		equal "$status" 0
	done
	check 'state=active missed=0' 'name=dropped instance=a count=5' --ignore overrun
	equal "$status" 1
}

@test "ftrace: unread loss is shown, with no finding and no advice" {
	check 'state=active missed=0' 'name=overrun instance=a kind=unread count=5'
	equal "$status" 0
	contains "$output" unread
	lacks "$output" 'What to do'
}

@test "ftrace: its source is needed only once a reader has been seen" {
	for state in 'state=unavailable missed=0 reason=off' 'state=active missed=1'; do
		check "$state" 'name=overrun instance=a kind=unread count=5'
		equal "$status" 0
		contains "$output" 'Not watched'
		check "$state" "$READER"
		equal "$status" 2
		check "$state" "$READER" --ignore overrun,dropped
		equal "$status" 0
	done
}
