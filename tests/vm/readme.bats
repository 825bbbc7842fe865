# SPDX-License-Identifier: GPL-2.0-only OR MIT
load ../helpers

# Counts, ages and the advised size differ from run to run, and the columns with them.
shape() {
	sed -E '/lost_records|burst|perf record/s/[0-9.]+[KM]?/N/g; /If perf cannot map|sudo sysctl/d; s/ +/ /g'
}

@test "the README's examples print what it shows" {
	examples=$(sed -n '/^```console$/,/^```$/{/^```/!p}' "$ROOT/README.md")
	run -0 --separate-stderr vm --kernel 6.12 -- "insmod tracevet.ko; exec 2>&1
		$(sed -n 's/^[$#] //p' <<<"$examples")"
	diff <(grep -v '^[$#] ' <<<"$examples" | shape) <(shape <<<"$output")
}

@test "make demo ends with counts equal to perf's own" {
	run -0 --separate-stderr make -s -C "$ROOT" demo
	shows_equal_counts "$output"
}
