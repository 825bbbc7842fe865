# SPDX-License-Identifier: GPL-2.0-only OR MIT
# For the tests of `tracevet run` on the host.

setup() {
	PATH=$BUILD/tests/run:$PATH
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	local pids=()

	mapfile -t pids 2>/dev/null <"$BATS_TEST_TMPDIR/left" || :
	[ ${#pids[@]} = 0 ] || kill -KILL "${pids[@]}" 2>/dev/null || :
	[ -z "${PUBLIC-}" ] || rm -rf "$PUBLIC"
}

need_libipt() {
	command -v ipt_user >/dev/null || skip "libipt is for x86 only"
}

# need_mappings [WRAPPER]...: skips unless perf can record what its child maps.
# shellcheck disable=SC2120
need_mappings() {
	"$@" perf record -q -N -B --no-bpf-event -e dummy:u -o - true >/dev/null 2>&1 ||
		skip "perf cannot record here"
}

# The rest print pieces of a job's shell script.

# with_free_descriptors COUNT: executes the command that follows it.
with_free_descriptors() {
	echo "exec 3>&- 4>&-; ulimit -n $((3 + $1)); exec"
}

# left_behind COMMAND: starts it in the background. It lasts until the test ends.
left_behind() {
	echo "$1 >/dev/null 2>&1 3>&- 4>&- & echo \$! >>left"
}

# left_waiting PROGRAM [STEP]...: the same, and goes on once the program has reached main().
left_waiting() {
	echo "rm -f never said; mkfifo never said; $* wait <>never >said 2>&1 3>&- 4>&- &
		echo \$! >>left; read -r _ <said"
}
