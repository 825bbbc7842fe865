# SPDX-License-Identifier: GPL-2.0-only OR MIT
# `tracevet run --ipt` passes no decoder that ran unwatched, and fails no healthy job.
load helpers
load guest/run
load run/host

DECODER=$BUILD/tests/run/ipt_user

# The same as watch, where perf_event_open() is refused.
watch_without_mappings() {
	run deny_perf 13 tracevet run --json --output "$RESULT" "$@"
}

libipt() {
	ldd "$DECODER" | awk '/libipt/ { print $3 }'
}

as_nobody() {
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

# Goes to a directory that the user nobody can use, with the programs in it.
go_public() {
	[ "$EUID" = 0 ] || skip "changing users needs root"
	PUBLIC=$(mktemp -d)
	RESULT=$PUBLIC/result.json
	cp "$BUILD"/tracevet{,-audit.so} "$DECODER" "$PUBLIC"
	chown 65534 "$PUBLIC"
	cd "$PUBLIC" || return
}

watch_as_nobody() {
	run as_nobody ./tracevet run --json --output "$RESULT" "$@"
}

@test "a job with no decoder passes only if the kernel bears that out" {
	watch_without_mappings --ipt true
	equal "$status" 2
	contains "$(sources mappings)" "could go unnoticed"
	watch_without_mappings --ipt --allow-unwatched true
	equal "$status" 0
	need_mappings
	for command in true 'remap jit' 'env -i true' 'tracevet --version'; do
		watch --ipt sh -c "$command"
		equal "$status:$(sources ipt):$(sources mappings)$(sources background)" 0:active:
	done
}

@test "a decoder that is watched passes without perf events" {
	need_libipt
	watch_without_mappings --ipt ipt_user clean
	equal "$status:$(sources ipt)" 0:active
	contains "$(sources mappings)" "could go unnoticed"
}

@test "a decoder that patches libipt's code is still watched" {
	need_libipt
	watch --ipt remap patch "$(libipt)"
	equal "$status:$(sources ipt)" 0:active
}

@test "a static libipt does not pass, with its symbols or without" {
	cc -x c -o symbols - <<<'int pt_insn_next(void) { return -4; } int main(void) {}'
	cc -x c -s -o stripped - <<<'const char *text = "trace stream does not match query"; int main(void) {}'
	cc -x c -static -o whole - <<<'int pt_insn_next(void) { return -4; } int main(void) {}'
	for program in symbols stripped whole; do
		watch_without_mappings --ipt ./$program
		equal "$status:$(sources ipt)" "2:$PWD/$program: libipt is linked into it statically"
	done
	need_mappings
	watch --ipt sh -c './whole; true'
	equal "$status:$(sources ipt)" "2:$PWD/whole: libipt is linked into it statically"
}

@test "a decoder that loses the shim does not pass" {
	need_libipt
	watch_without_mappings --ipt env -i "$DECODER" insns
	equal "$status" 2
	need_mappings
	for how in -i '-u LD_AUDIT' '-u TRACEVET_RUN'; do
		watch --ipt sh -c "ipt_user clean; env $how '$DECODER' insns"
		equal "$status" 2
		contains "$(sources ipt)" $'active\n'
		contains "$(sources ipt)" "its process ran without the shim"
	done
	watch --ipt --allow-unwatched env -i "$DECODER" insns
	equal "$status" 0
}

@test "a decoder with two free descriptors is counted, and one with fewer does not pass" {
	need_libipt
	watch --ipt sh -c "$(with_free_descriptors 2) ipt_user packets"
	equal "$status" 1
	exact
	for how in watch watch_without_mappings; do
		$how --ipt sh -c "ipt_user clean; $(with_free_descriptors 1) ipt_user packets"
		equal "$status" 2
		contains "$(sources ipt)" "too few descriptors"
	done
}

@test "a decoder does not pass when tracevet itself is short of descriptors" {
	need_libipt
	for limit in {4..16}; do
		run sh -c "exec 3>&- 4>&-; ulimit -n $limit; exec tracevet run --ipt ipt_user packets"
		[ "$status" = 1 ] || equal "$limit:$status" "$limit:2"
	done
	equal "$status" 1
}

@test "four copies of libipt are watched, and a fifth does not pass" {
	need_libipt
	tee {1..4}.so <"$(libipt)" >/dev/null
	for i in {1..4}; do
		perl -pi -e "s/libipt\\.so\\.2/libipt.so.$((i + 2))/" "$i.so"
	done
	watch --ipt env LD_PRELOAD="./1.so ./2.so ./3.so" ipt_user clean
	equal "$status:$(sources ipt)" 0:active
	watch --ipt env LD_PRELOAD="./1.so ./2.so ./3.so ./4.so" ipt_user clean
	equal "$status" 2
	contains "$(sources ipt)" "could not wrap this copy"
}

@test "a decoder that is left running does not pass" {
	need_libipt
	for how in watch watch_without_mappings; do
		$how --ipt sh -c "$(left_waiting ipt_user clean)"
		equal "$status" 2
		contains "$(sources ipt)" "still running when the command ended"
	done
}

@test "nor does one that is left running and cannot be looked into" {
	need_libipt
	go_public
	watch_as_nobody --ipt sh -c "$(left_waiting ./ipt_user hide)"
	cp left "$BATS_TEST_TMPDIR"
	equal "$status" 2
	contains "$(sources ipt)" "still running when the command ended"
}

@test "nor does one that has only just been started, or is yet to be" {
	need_libipt
	mkfifo never
	for before in : 'ipt_user clean'; do
		watch --ipt sh -c "$before; $(left_behind 'ipt_user wait <>never')"
		equal "$status" 2
	done
	watch --ipt sh -c "$(left_behind '(read -r _ <>never; ipt_user packets)')"
	equal "$status" 2
	contains "$(sources background)" "left sh running"
}

@test "other processes may be left running once a decoder has been watched" {
	need_libipt
	for agent in 'sleep 600' 'sh -c "while :; do :; done"' 'sh -c "while /bin/true; do :; done"'; do
		watch --ipt sh -c "ipt_user clean; $(left_behind "$agent")"
		equal "$status:$(sources ipt)" 0:active
		contains "$(sources background)" "the command left s"
		kill -KILL "$(<left)"
		rm left
	done
}

@test "a child that tracevet had before the job is no part of it" {
	run -0 sh -c "$(left_behind 'sleep 600')
		exec tracevet run --ipt --allow-unwatched --json --output '$RESULT' true"
	equal "$(sources background)" ""
}

@test "a job whose mapping records were lost does not pass" {
	need_libipt
	need_mappings
	tracevet run --ipt --json --output "$RESULT" sh -c 'ipt_user clean; echo $$ >pid; exec remap flood' 3>&- &
	eventually test -s pid
	eventually is_gone "$(<pid)"
	kill -CONT $!
	wait $! || status=$?
	equal "$status" 2
	contains "$(sources mappings)" "were lost"
}

@test "a set-user-ID decoder does not pass, and a set-user-ID helper is only named" {
	need_libipt
	go_public
	need_mappings as_nobody
	install -m 4755 -o 65533 "$(command -v id)" helper
	[ "$(as_nobody ./helper -u)" = 65533 ] || skip "set-user-ID has no effect here"
	install -m 4755 -o 65533 ipt_user decoder
	watch_as_nobody --ipt sh -c './decoder packets; true'
	equal "$status" 2
	contains "$(sources mappings)" "decoder is set-user-ID"
	watch_as_nobody --ipt sh -c './helper; ./ipt_user clean'
	equal "$status" 0
	contains "$(sources mappings)" "helper is set-user-ID"
}

@test "a decoder in another network namespace does not pass" {
	need_libipt
	need_mappings
	unshare -rn true || skip "no namespaces"
	watch --ipt sh -c 'ipt_user clean; unshare -rn ipt_user packets'
	equal "$status" 2
}

@test "a libipt that only another mount namespace has is counted, or does not pass" {
	need_libipt
	need_mappings
	unshare -rm true || skip "no namespaces"
	mkdir private
	for setup in "mount -t tmpfs none private; cp $(libipt) private; export LD_LIBRARY_PATH=$PWD/private" \
		"cp $(libipt) copy; mount --bind copy $(libipt)"; do
		watch --ipt unshare -rm sh -c "$setup; ipt_user clean"
		equal "$status:$(sources ipt):$(sources mappings)" 0:active:
		watch --ipt unshare -rm sh -c "$setup; ipt_user packets"
		exact
		watch --ipt unshare -rm sh -c "ipt_user clean; $setup; env -u LD_AUDIT ipt_user packets"
		equal "$status" 2
	done
}

@test "a file that is gone before it can be read is judged by its name, or else named" {
	need_libipt
	need_mappings
	cp "$(libipt)" libipt.so.2
	cp /bin/true program
	blind() {
		watch --ipt sh -c "$1; kill -STOP \$PPID; until read -r _ _ state _ </proc/\$PPID/stat && [ \$state = T ]
			do :; done; unset LD_AUDIT; $2; kill -CONT \$PPID"
	}
	blind 'ipt_user clean' 'LD_LIBRARY_PATH=. ipt_user packets; rm libipt.so.2'
	equal "$status" 2
	contains "$(sources ipt)" "$PWD/libipt.so.2: its process ran without the shim"
	blind : './program; rm program'
	equal "$status" 2
	contains "$(sources mappings)" "could not read: $PWD/program"
}
