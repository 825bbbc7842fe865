# SPDX-License-Identifier: GPL-2.0-only OR MIT
# One workload and three answers: the recorder's, the module's, and BPF's through tracevetd.

load_lossy_pmu() {
	load_test_pmu nmi=1 partial_every=3 collision_every=5 lost_every=4 \
		"log_lost_samples=$(address_of perf_log_lost_samples)"
}

# rows_of PROGRAM FILE: its rows, without what depends on a clock.
rows_of() {
	awk -v label=" program=$1 " 'index($0, label) && !/_ms / { gsub(/ (last|first)=[0-9]*/, ""); print }' "$2" | sort
}

# bpf_agrees ROWS [PROGRAM]
bpf_agrees() {
	equal "$(rows_of "${2-lose}" "$DIR/programs")" "$1"
}

# The module is loaded, with the lossy PMU, and the daemon counts with BPF. Neither has seen `lose`.
three_answers_agree() {
	local seen name

	set_sample_rate 1000
	# One open at a time: a preemptible kernel skips a BPF program that is running on that CPU.
	seen=$(lose ring --inherit && lose ring --events 20 --redirect && lose clean && lose throttle &&
		lose aux && lose open && lose open)
	set_sample_rate 100000
	seen=$(awk -F = '{ sum[$1] += $2 } END { for (name in sum) print name "=" sum[name] }' <<<"$seen")
	for name in lost_{records,samples} throttle aux_{truncated,partial,collision} ENOENT; do
		[[ $seen =~ $name=[1-9] ]] || fail "no $name in: $seen"
	done

	rows_of lose "$DEBUGFS/programs" >"$DIR.module"
	agree "$seen" <(echo none) "$DIR.module"
	eventually bpf_agrees "$(<"$DIR.module")"
}
