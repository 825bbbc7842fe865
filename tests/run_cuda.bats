# SPDX-License-Identifier: GPL-2.0-only OR MIT
# `tracevet run --cuda` on NVIDIA's own runtime. Guests have the other kernels and architectures.
load helpers
load guest/run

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
	watch --cuda ./whole fork
	contains "$(sources cuda)" "its children are not probed"
}

@test "run --cuda: stripped and Go programs are said, and left alone" {
	for how in -s -x; do
		strip $how -o stripped "$BATS_FILE_TMPDIR/static"
		watch --cuda ./stripped fail
		equal "$(sources cuda)" "$PWD/stripped: its static CUDA runtime is stripped of symbols"
	done
	objcopy --add-section .go.buildinfo=/etc/passwd "$BATS_FILE_TMPDIR/shared" go
	watch --cuda ./go code
	equal "$(sources cuda)" "$PWD/go: return probes can crash a Go program"
	equal "$output" "$(shared code)"
}

@test "run --cuda: a runtime with the numbers of CUDA 10.0 is said, not misread" {
	cc -x c -shared -o libcudart.so.9.2 - <<<'int cudaConfigureCall(void) { return 11; }'
	watch --cuda env LD_PRELOAD="$PWD/libcudart.so.9.2" true
	contains "$(sources cuda)" "older than 10.1"
}

@test "run --cuda: another run on the same runtime keeps its own counts" {
	mkfifo go
	tracevet run --cuda --output other shared wait fail <>go >ready 3>&- &
	eventually test -s ready
	watch --cuda shared threads
	exact
	echo >go
	wait $! || equal $? 1
	equal "$(awk '$1 == "cuda" { print $NF }' other | sort -u)" 1
}
