# SPDX-License-Identifier: GPL-2.0-only OR MIT
# scripts/vm itself, and the module under lockdown.
load ../helpers

@test "a guest's stdout, stderr and exit status are the command's" {
	head -c 300000 /dev/urandom >"$BATS_TEST_TMPDIR/a file"
	status=0
	vm --arch arm64 --copy "$BATS_TEST_TMPDIR/a file" -- 'sleep 999 & cat "a file"; echo oh >&2; exit 7' \
		>"$BATS_TEST_TMPDIR/out" 2>"$BATS_TEST_TMPDIR/err" || status=$?
	equal "$status" 7
	cmp "$BATS_TEST_TMPDIR/out" "$BATS_TEST_TMPDIR/a file"
	equal "$(tail -n 1 "$BATS_TEST_TMPDIR/err")" oh
}

@test "a kernel warning or a hang fails the run" {
	run -125 vm --arch arm64 -- 'insmod testpmu.ko warn=1; true'
	contains "$output" 'the kernel reported a fault'
	run -125 vm --arch arm64 --timeout 2 -- 'sleep 999'
	contains "$output" 'the guest hung'
}

@test "the files can be read, and counts reported, under lockdown" {
	run -0 --separate-stderr vm --kernel 6.12 -- 'set -e; insmod tracevet.ko
		echo confidentiality >/sys/kernel/security/lockdown
		if cat /sys/kernel/debug/kprobes/enabled; then exit 9; fi
		lose ring; tracevet report pt ovf 2
		cat /sys/kernel/debug/tracevet/{cpus,programs,sources} >/dev/null
		tracevet errors --json'
	equal "$(jq -r '.counters[] | select(.count > 0) | "\(.name)=\(.count)"' <<<"${lines[1]}" | xargs)" \
		"${lines[0]} ovf=2"
}
