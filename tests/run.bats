# SPDX-License-Identifier: GPL-2.0-only OR MIT
# `tracevet run` as a wrapper, and --ipt. The kernel's counts are tested in guests.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load guest/run
load run/host

# For jobs with no decoder, which pass only where perf events can show that there was none.
WRAP=(tracevet run --ipt --allow-unwatched)

# fate COMMAND...: how it ended, as its parent is told.
fate() {
	perl -e 'system @ARGV; print $? & 127 ? "signal " . ($? & 127) : "exit " . ($? >> 8), $? & 128 ? " core" : ""' "$@"
}

# interrupted SCRIPT: runs it in bash on a terminal, and types Ctrl-C once it has made "ready".
interrupted() {
	echo "$1" >script.sh
	{ eventually test -e ready && printf '\003' && eventually test -e over; } 3>&- | {
		SHELL=/bin/sh env --default-signal=INT script -qec 'exec bash script.sh' /dev/null || :
		: >over
	}
}

@test "run: the job keeps its streams, arguments and descriptors" {
	run --separate-stderr "${WRAP[@]}" --json --output report sh -c 'cat; echo "$1" >&2' - --json <<<in
	equal "$status:$output:$stderr" 0:in:--json
	equal "$(jq .status report)" 0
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
	run -2 "${WRAP[@]}" --output /dev/full true
	run -5 tracevet run --ipt --output /dev/full sh -c 'exit 5'
}

@test "run: a signal for tracevet reaches the job" {
	tracevet run --ipt --json --output - sh -c 'trap "exit 9" TERM; : >ready; while sleep 0.05; do :; done' \
		>report 3>&- &
	eventually test -e ready
	kill -TERM $!
	wait $! || equal $? 9
	equal "$(jq .status report)" 9
}

@test "run: it dies as the job died, after its result and with no core of its own" {
	ulimit -c "$(ulimit -Hc)"
	for name in INT TERM KILL PIPE SEGV ABRT RTMIN; do
		number=$(kill -l $name)
		equal "$(fate tracevet run --ipt --json --output "$RESULT" env --default-signal \
			sh -c "ulimit -c 0; kill -$number \$\$")" "signal $number"
		equal "$(jq .signal "$RESULT")" "$number"
	done
	equal "$(fate tracevet run --ipt --output /dev/null sh -c 'exit 130')" "exit 130"
}

@test "run: it dies of a signal that it was told to ignore or block, if the job did" {
	for how in --ignore-signal --block-signal; do
		equal "$(fate env $how=INT tracevet run --ipt --output /dev/null perl -MPOSIX -e \
			'$SIG{INT} = "DEFAULT"; sigprocmask(SIG_SETMASK, POSIX::SigSet->new); kill INT => $$')" "signal 2"
	done
}

@test "run: Ctrl-C stops a shell's loop" {
	interrupted 'for i in 1 2 3; do
		tracevet run --ipt --json --output $i.json perl -e "open F, q(>ready); sleep if $i == 1"
	done'
	equal "$(echo ./*.json) $(jq .signal 1.json)" "./1.json 2"
}

@test "run: a job that handles Ctrl-C lets the loop go on" {
	interrupted 'for i in 1 2; do
		tracevet run --ipt --json --output $i.json perl -e "\$SIG{INT} = sub { exit 130 };
			open F, q(>ready); sleep 1 while $i == 1"
	done'
	equal "$(jq -sc 'map([.status, .signal])' 1.json 2.json)" "[[130,null],[0,null]]"
}

@test "run: a Ctrl-C that comes between the job's end and its own is not lost" {
	mkfifo full
	exec {pipe}<>full
	dd if=/dev/zero of=full oflag=nonblock 2>/dev/null || :
	fate env --default-signal=INT tracevet run --ipt --output full sh -c 'echo $$ $PPID >pids' >ending 3>&- &
	eventually test -s pids
	read -r job tracevet <pids
	eventually test ! -e "/proc/$job"
	kill -INT "$tracevet"
	cat <&"$pipe" >/dev/null 3>&- &
	echo $! >left
	eventually test -s ending
	equal "$(<ending)" "signal 2"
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

@test "run --ipt: a process with much static TLS loads, and keeps its name and environment" {
	for size in 5000 50000; do
		cc -x c -shared -fPIC -ftls-model=initial-exec -o $size.so - <<<"__thread char big${size}[$size];
			char *get$size(void) { return big$size; }"
	done
	ln -s "$BUILD/tests/run/identity" link
	echo "#!$PWD/link one option" >'a script'
	echo "#!$PWD/a script" | sed 's/a script/inner/' >outer
	cp 'a script' inner
	cp 'a script' 'a script with a long name'
	chmod +x a\ script* inner outer
	for command in identity ./link './a script' './a script with a long name' ./outer; do
		for tunables in A=b GLIBC_TUNABLES=glibc.malloc.perturb=0; do
			job=(env -u _ "$tunables" LD_PRELOAD="$PWD/5000.so $PWD/50000.so" "$command" 'a b' '')
			run -0 "${WRAP[@]}" --output /dev/null "${job[@]}"
			equal "$(grep -vE '^(raw )?(LD_AUDIT|TRACEVET_RUN)=' <<<"$output")" "$("${job[@]}")"
		done
	done
}

@test "run --ipt: an inner run takes the counts, and the outer one says so" {
	need_libipt
	watch --ipt tracevet run --ipt --json --output inner.json ipt_user insns
	RESULT=inner.json exact
	equal "$(jq -c '[.counters[] | select(.function)]' "$RESULT")" []
	contains "$(sources ipt)$(sources mappings)" "lost its environment"
}

@test "run: damaged ELF files are read safely" {
	unit contents "$BUILD/tests/run/libcudart_fake.so"
}
