# SPDX-License-Identifier: GPL-2.0-only OR MIT
# `tracevet run --cuda` on NVIDIA's own runtime. Guests have the other kernels and architectures.
load helpers
load guest/run
load run/host

setup_file() {
	local user=$BUILD/tests/run/cuda_user.o

	CUDART=$(cudart) || return 0
	export CUDART
	cd "$BATS_FILE_TMPDIR" || return
	cc -o shared "$user" -L"$CUDART" -lcudart -Wl,-rpath,"$CUDART"
	cc -o static "$user" "$CUDART/libcudart_static.a"
}

setup() {
	[ -n "$CUDART" ] || skip "no CUDA runtime"
	[ "$EUID" = 0 ] || skip "probes need root"
	[ -d /sys/bus/event_source/devices/uprobe ] || skip "this kernel has no uprobes"
	PATH=$BUILD/tests/run:$BATS_FILE_TMPDIR:$PATH
	cd "$BATS_TEST_TMPDIR" || return
}

@test "run --cuda: shared and static runtimes, across threads, fork and exec" {
	watch --cuda sh -c 'shared fail threads fork exec fail; static fail threads fork exec fail'
	equal "$status:$(sources cuda)" 1:active
	exact
	equal "$(jq -c '[.counters[] | select(.function) | .program] | unique' "$RESULT")" '["shared","static"]'
}

@test "run --cuda: calls that succeed are no finding" {
	watch --cuda shared loop=10
	equal "$status:$(sources cuda)" 0:active
}

@test "run --cuda: every function of the runtime counts once" {
	mapfile -t functions < <(nm -D --defined-only "$CUDART/libcudart.so" | grep -oP ' T \Kcuda\w+' |
		grep -vE 'LastError|GetError|CreateChannelDesc')
	above ${#functions[@]} 300
	watch --cuda shared "${functions[@]}"
	equal "$status" 1
	exact
}

@test "run --cuda: a static runtime has the same functions as the shared one" {
	equal "$(unit contents --list "$BATS_FILE_TMPDIR/static" | sort)" \
		"$(unit contents --list "$CUDART/libcudart.so" | sort)"
}

@test "run --cuda: runtimes that come through dlopen" {
	cc -shared -o shared.so "$BUILD/tests/run/cuda_user.o" -L"$CUDART" -lcudart -Wl,-rpath,"$CUDART"
	cc -shared -o static.so "$BUILD/tests/run/cuda_user.o" "$CUDART/libcudart_static.a"
	watch --cuda sh -c 'dlmain ./shared.so fail fork; dlmain ./static.so fail fork'
	exact
}

@test "run --cuda: a failed <<<...>>> launch counts once" {
	command -v nvcc >/dev/null || skip "no nvcc"
	echo '__global__ void k() {} int main() { k<<<0, 0>>>(); k<<<0, 0>>>(); cudaGetLastError(); }' >launch.cu
	nvcc -o launch launch.cu
	nvcc -o launch_ptsz --default-stream per-thread launch.cu
	watch --cuda sh -c './launch; ./launch_ptsz'
	equal "$(jq -c '[.counters[] | select(.function) | [.function, .count]]' "$RESULT")" \
		'[["cudaLaunchKernel",2],["cudaLaunchKernel_ptsz",2]]'
}

@test "run --cuda: a program that is written over is probed afresh" {
	cc -o other -Wl,-z,noseparate-code "$BUILD/tests/run/cuda_user.o" "$CUDART/libcudart_static.a"
	watch --cuda sh -c 'cp "$(command -v static)" job; ./job fail; cp other job; ./job fail'
	exact
}

@test "run --cuda: a wholly static command is probed, and its children are said" {
	cc -static -o whole "$BUILD/tests/run/cuda_user.o" "$CUDART/libcudart_static.a" 2>/dev/null
	watch --cuda ./whole fail threads
	equal "$(sources cuda)" active
	exact
	need_mappings
	watch --cuda ./whole fork
	contains "$(sources cuda)" "its children are not probed"
}

@test "run --cuda: stripped and Go programs are said, and left alone" {
	for how in -s -x; do
		strip $how -o stripped "$BATS_FILE_TMPDIR/static"
		watch --cuda ./stripped fail
		equal "$status:$(sources cuda)" "2:$PWD/stripped: its static CUDA runtime is stripped of symbols"
	done
	objcopy --add-section .go.buildinfo=/etc/passwd "$BATS_FILE_TMPDIR/shared" go
	watch --cuda ./go code
	equal "$status:$(sources cuda)" "2:$PWD/go: return probes can crash a Go program"
	equal "$output" "$(shared code)"
}

@test "run --cuda: a runtime with the numbers of CUDA 10.0 is said, not misread" {
	cc -x c -shared -o libcudart.so.9.2 - <<<'int cudaConfigureCall(void) { return 11; }'
	watch --cuda env LD_PRELOAD="$PWD/libcudart.so.9.2" true
	equal "$status" 2
	contains "$(sources cuda)" "older than 10.1"
}

@test "run --cuda: a stripped runtime in a library is only named, if one beside it is watched" {
	cc -shared -s -o vendor.so "$BUILD/tests/run/cuda_user.o" "$CUDART/libcudart_static.a"
	watch --cuda env LD_PRELOAD="$PWD/vendor.so" shared loop=1
	equal "$status:$(sources cuda)" "0:active
$PWD/vendor.so: its static CUDA runtime is stripped of symbols"
	watch --cuda dlmain ./vendor.so loop=1
	equal "$status" 2
	strip -o dynamic "$BATS_FILE_TMPDIR/static"
	cc -static-pie -s -o whole "$BUILD/tests/run/cuda_user.o" "$CUDART/libcudart_static.a" 2>/dev/null
	watch --cuda sh -c 'shared loop=1; ./dynamic loop=1'
	equal "$status" 2
	need_mappings
	watch --cuda sh -c 'shared loop=1; ./whole loop=1'
	equal "$status" 2
}

@test "run --cuda: many such libraries neither fail the job nor hide a real gap" {
	cc -shared -s -o vendor.so "$BUILD/tests/run/cuda_user.o" "$CUDART/libcudart_static.a"
	tee vendor{a..l}.so <vendor.so >/dev/null
	strip -o stripped "$BATS_FILE_TMPDIR/static"
	job='for library in ./vendor?.so; do dlmain $library; done; shared loop=1'
	watch --cuda sh -c "$job"
	equal "$status" 0
	contains "$(sources cuda)" "more files than are listed"
	run -0 tracevet run --cuda sh -c "$job"
	contains "$output" 'each of vendora.so, vendorb.so'
	equal "$(grep -o stripped <<<"$output")" stripped
	watch --cuda sh -c "$job; ./stripped"
	equal "$status" 2
	contains "$(sources cuda)" "$PWD/stripped:"
}

@test "run --cuda: a program that lost its environment does not pass" {
	need_mappings
	for program in shared static; do
		watch --cuda sh -c "shared loop=1; env -i '$BATS_FILE_TMPDIR/$program' fail"
		equal "$status" 2
		contains "$(sources cuda)" "ran without the shim"
	done
}

@test "run --cuda: short of descriptors, a program is counted or does not pass" {
	for program in shared static; do
		watch --cuda sh -c "$(with_free_descriptors 2) $program fail fork"
		exact
		run -2 deny_perf 13 tracevet run --cuda --json --output "$RESULT" \
			sh -c "shared loop=1; $(with_free_descriptors 1) $program fail"
		contains "$(sources cuda)" "descriptors run out"
	done
	watch --cuda shared starve fork
	equal "$status" 2
	contains "$(sources cuda)" "a forked child could not ask"
}

@test "run --cuda: a program that is left running does not pass, even if its file is gone" {
	cp "$BATS_FILE_TMPDIR/static" doomed
	for program in shared ./doomed; do
		watch --cuda sh -c "$(left_waiting $program); [ $program = shared ] || rm doomed"
		equal "$status" 2
		contains "$(sources cuda)" "still running when the command ended"
	done
	watch --cuda sh -c "shared loop=1; $(left_behind 'sleep 600')"
	equal "$status" 0
}

@test "run --cuda: another run on the same runtime keeps its own counts" {
	mkfifo go
	tracevet run --cuda --json --output other shared wait fail <>go >ready 3>&- &
	eventually test -s ready
	watch --cuda shared threads
	exact
	echo >go
	wait $! || equal $? 1
	equal "$(jq -c '[.counters[] | select(.function) | .count] | unique' other)" '[1]'
}
