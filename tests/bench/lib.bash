# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Sourced by each tests/bench/*.sh, which prints its results with row().
set -euo pipefail

ROOT=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)
PATH=$ROOT/build:$ROOT/build/tests/bench:$ROOT/build/tests/tools:$ROOT/scripts:$PATH
WORK=$(mktemp -d "${TMPDIR:-/var/tmp}/tracevet-bench.XXXXXX")
trap 'rm -rf "$WORK"' EXIT

# ms RUNS COMMAND [HYPERFINE_OPTION]...: the median wall time of a whole process, started with no
# shell. Findings exit 1, so the status is ignored.
ms() {
	hyperfine --shell=none --ignore-failure --style=none --warmup $(($1 > 2 ? 1 + $1 / 20 : 0)) \
		--runs "$1" --export-json "$WORK/times.json" "${@:3}" "$2" 2>/dev/null
	jq '.results[0].median * 1000' "$WORK/times.json"
}

# row WHAT INPUT OURS UNIT [PEER THEIRS [TARGET]]: less is better, and the ratio is THEIRS / OURS,
# which should reach TARGET.
row() {
	printf '%s\t' "$1" "$2" "$3" "$4" "${5-}" "${6-}"
	printf '%s\n' "${7-}"
}
