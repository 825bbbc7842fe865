# SPDX-License-Identifier: GPL-2.0-only OR MIT
# `tracevet run` as a wrapper, and --ipt. The kernel's counts are tested in guests.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load guest/run

setup() {
	PATH=$BUILD/tests/run:$PATH
	cd "$BATS_TEST_TMPDIR" || return
}

need_libipt() {
	command -v ipt_user >/dev/null || skip "libipt is for x86 only"
}

@test "run: the job keeps its streams, arguments and descriptors" {
	run --separate-stderr tracevet run --ipt --output report sh -c 'cat; echo "$1" >&2' - --json <<<in
	equal "$status:$output:$stderr" 0:in:--json
	contains "$(<report)" "sh exited with status 0"
	equal "$(tracevet run --ipt ls /proc/self/fd 2>/dev/null)" "$(ls /proc/self/fd)"
}

@test "run: the job keeps its signal mask, ignored signals and limits" {
	show() {
		env --ignore-signal=CHLD,HUP --block-signal=USR1 prlimit --nofile=100: "$@" \
			grep -hE '^(Sig(Blk|Ign)|Max open)' /proc/self/status /proc/self/limits
	}
	equal "$(show tracevet run --ipt --output /dev/null)" "$(show)"
}

@test "run: the status is the job's, as a shell gives it" {
	watch --ipt sh -c 'exit 7'
	equal "$status $(jq .status "$RESULT")" "7 7"
	watch --ipt sh -c 'kill -TERM $$'
	equal "$status $(jq -c '[.status, .signal]' "$RESULT")" "143 [143,15]"
	run -127 tracevet run --ipt ./absent
	contains "$output" "cannot run ./absent: No such file"
	run -126 tracevet run --ipt /dev/null
}

@test "run: usage and an unwritable result are refused before the job starts" {
	run -2 tracevet run --ipt
	contains "$output" "no command"
	run -2 tracevet run --ipt --output no/such/file touch started
	contains "$output" "no/such/file: No such file"
	[ ! -e started ]
	run -2 tracevet run --ipt --output /dev/full true
	run -5 tracevet run --ipt --output /dev/full sh -c 'exit 5'
}

@test "run: a signal for tracevet reaches the job" {
	tracevet run --ipt --output - sh -c 'trap "exit 9" TERM; : >ready; while sleep 0.05; do :; done' \
		>report 3>&- &
	eventually test -e ready
	kill -TERM $!
	wait $! || equal $? 9
	contains "$(<report)" "exited with status 9"
}

@test "run: the job carries on if tracevet is killed" {
	need_libipt
	mkfifo go
	tracevet run --ipt sh -c ': >ready; read -r _ <go; ipt_user packets; : >finished' >seen 2>&1 3>&- &
	eventually test -e ready
	kill -KILL $!
	echo >go
	eventually test -e finished
	equal "$(<seen)" "$(ipt_user packets)"
}

@test "run --ipt: each decoder's errors and overflows are counted exactly" {
	need_libipt
	for decoder in packets queries insns blocks; do
		watch --ipt ipt_user $decoder
		equal "$status" 1
		exact
		contains "$output" " ovf"
	done
	equal "$(jq -r '[.counters[] | select(.function) | .program] | unique[]' "$RESULT")" ipt_user
}

@test "run --ipt: a whole trace is no finding" {
	need_libipt
	watch --ipt ipt_user clean
	equal "$status:$output:$(sources ipt)" 0::active
	equal "$(jq -c '[.counters[] | select(.function)]' "$RESULT")" []
}

@test "run --ipt: threads, children, orphans and a crash" {
	need_libipt
	watch --ipt sh -c '(ipt_user insns &) | cat; exec ipt_user threads fork crash'
	equal "$status" 137
	exact
}

@test "run --ipt: dlopen, and calls that bypass the PLT" {
	need_libipt
	cc -shared -o user.so "$BUILD/tests/run/ipt_user.o" -lipt
	watch --ipt dlmain ./user.so packets insns
	exact
	cc -std=gnu11 -D_GNU_SOURCE -I"$ROOT/include" -I"$ROOT/user" -fno-plt -o no_plt \
		"$ROOT/tests/run/ipt_user.c" -lipt
	watch --ipt ./no_plt queries blocks
	exact
}

@test "run --ipt: an exception passes through the shim" {
	need_libipt
	c++ -o thrower "$ROOT/tests/run/thrower.cc" -lipt
	watch --ipt ./thrower
	contains "$output" "# caught"
	exact
}

@test "run --ipt: a library with much static TLS still loads" {
	cc -x c -shared -fPIC -ftls-model=initial-exec -o big.so - <<<'__thread char big[50000];
		char *get(void) { return big; }'
	watch --ipt env LD_PRELOAD="$PWD/big.so" sh -c 'cat /proc/$$/comm; echo "$0 ${GLIBC_TUNABLES-unset}"' 'a b'
	equal "$status:$output" $'0:sh\na b unset'
}

@test "run --ipt: an inner run takes the counts, and the outer one says so" {
	need_libipt
	watch --ipt tracevet run --ipt --json --output inner.json ipt_user insns
	RESULT=inner.json exact
	equal "$(jq -c '[.counters[] | select(.function)]' "$RESULT")" []
	contains "$(sources ipt)$(sources mappings)" "lost its environment"
}

@test "run --ipt: a static libipt is said, with its symbols or without" {
	cc -x c -o symbols - <<<'int pt_insn_next(void) { return -4; } int main(void) {}'
	cc -x c -s -o stripped - <<<'const char *text = "trace stream does not match query"; int main(void) {}'
	for program in symbols stripped; do
		watch --ipt ./$program
		equal "$(sources ipt)" "$PWD/$program: libipt is linked into it statically"
	done
	watch --ipt tracevet --version
	equal "$(sources ipt)" active
}

@test "run --ipt: a process that loses the shim is said" {
	need_libipt
	watch --ipt sh -c "ipt_user clean; env -i '$BUILD/tests/run/ipt_user' insns"
	[ -z "$(sources mappings)" ] || skip "$(sources mappings)"
	contains "$(sources ipt)" $'active\n'
	contains "$(sources ipt)" "its process ran without the shim"
}

@test "run: damaged ELF files are read safely" {
	unit contents "$BUILD/tests/run/libcudart_fake.so"
}
