#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck source=tests/bench/lib.bash
. "${0%/*}/lib.bash"

row "explain" "one code" "$(ms 200 'tracevet explain ipt -13')" ms
row "explain" "the cuda table" "$(ms 200 'tracevet explain cuda')" ms
row "explain --json" "the x86 table" "$(ms 200 'tracevet explain --json x86')" ms

for domain in cuda midr apple; do
	tracevet explain --json "$domain" | jq -r .id >"$WORK/ids"
	for lines in 10000 100000; do
		shuf --repeat --head-count="$lines" "$WORK/ids" >"$WORK/values"
		for format in "" " --json"; do
			row "explain$format $domain -" "$lines lines" \
				"$(ms 5 "sh -c 'tracevet explain$format $domain - <$WORK/values'")" ms
		done
	done
done
