# SPDX-License-Identifier: GPL-2.0-only OR MIT
# For the tests of `tracevet run`, on the host and in guests.
# shellcheck disable=SC2154 # bats sets $output

RESULT=$BATS_TEST_TMPDIR/result.json

# watch ARGUMENT...: bats's `run` of `tracevet run`, with the result in $RESULT.
watch() {
	run --separate-stderr tracevet run --json --output "$RESULT" "$@"
}

# exact: the result counts just the "FUNCTION CODE" lines that the job printed, and some.
# A code that no table knows, 7777 in the tests, has no number in the result.
exact() {
	jq -e --arg seen "$output" '
		def tally: group_by(.key) | map({key: .[0].key, value: map(.value) | add}) | from_entries;
		($seen | split("\n") | map(select(startswith("#") | not) | {key: ., value: 1}) | tally) as $want
		| [.counters[] | select(.function)
		   | {key: "\(.function) \(if .name == "ovf" then "ovf" else .code // 7777 end)", value: .count}]
		| tally | if . == $want and length > 0 then true else {got: ., want: $want} | halt_error end' \
		"$RESULT" >/dev/null
}

# sources NAME: the state of each source of that name, or its reason if it has one.
sources() {
	jq -r --arg name "$1" '.sources[] | select(.name == $name) | .reason // .state' "$RESULT"
}

# A process keeps its files until the last of its threads has ended.
is_gone() {
	! grep -qs '^State:.[^Z]' "/proc/$1"/task/*/status
}

# counted NAME: the sum of that counter's rows.
counted() {
	jq --arg name "$1" '[.counters[] | select(.name == $name) | .count] | add' "$RESULT"
}
