# SPDX-License-Identifier: GPL-2.0-only OR MIT
load ../guest
load ../run

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	unload_modules
}

# The clean job spans the whole of the lossy one, whose recorder is stopped while its ring fills.
side_by_side() {
	local record=(perf record -q -N -B --no-bpf-event --synth=no -e page-faults -c 1 -o /dev/null)

	mkfifo go
	tracevet run --json --output clean.json "${record[@]}" sh -c ': >ready; read -r _ <go' 3>&- &
	eventually test -e ready
	watch "${record[@]}" -m 1 sh -c 'kill -STOP $PPID; jq -n 1; kill -CONT $PPID'
	echo >go
	wait $!
	equal "$status" 1
	above "$(counted lost_records)" 0
	equal "$(RESULT=clean.json counted lost_records)" 0
}

@test "run: a lossy perf record fails, and a clean one beside it passes" {
	load_module
	side_by_side
}

@test "run: the same through BPF, without the module" {
	side_by_side
}

@test "run --ipt: counts reach the module once, even from a nested run" {
	load_module
	watch --ipt tracevet run --ipt ipt_user packets packets
	equal "$status" 1
	equal "$(total ovf "$DEBUGFS/programs" program=ipt_user)" "$(grep -c ovf <<<"$output")"
	equal "$(total pte_bad_opc)" "$(grep -c ' 4$' <<<"$output")"
}
