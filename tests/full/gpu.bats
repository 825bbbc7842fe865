# SPDX-License-Identifier: GPL-2.0-only OR MIT
# `tracevet run --cuda` on a real GPU. The faults end only the context of the process that makes them.
load ../helpers
load ../guest/run

setup_file() {
	nvidia-smi -L &>/dev/null && command -v nvcc >/dev/null || return 0
	cd "$BATS_FILE_TMPDIR" || return
	nvcc -arch=native -o static "$BATS_TEST_DIRNAME/faults.cu"
	nvcc -arch=native -o shared -cudart shared "$BATS_TEST_DIRNAME/faults.cu"
}

setup() {
	[ -e "$BATS_FILE_TMPDIR/static" ] || skip "no GPU, or no nvcc"
	[ "$EUID" = 0 ] || skip "probes need root"
	PATH=$BATS_FILE_TMPDIR:$PATH
}

# finds MISTAKE NAME_PATTERN: with either runtime the job exits 0, and `run` fails it with its own counts.
finds() {
	local program

	for program in static shared; do
		watch --cuda "$program" "$1"
		equal "$status:$(jq .status "$RESULT")" 1:0
		exact
		jq -r '.counters[].name' "$RESULT" | grep -qxE "$2"
	done
}

@test "a healthy job passes, though it polls a busy stream" {
	watch --cuda sh -c 'static; shared'
	equal "$status:$(sources cuda):$output" 0:active:
}

@test "an allocation that is too large" {
	finds memory cudaErrorMemoryAllocation
}

@test "a launch with too many threads" {
	finds threads 'cudaErrorInvalidValue|cudaErrorInvalidConfiguration'
}

@test "a kernel that stores through a null pointer" {
	finds address cudaErrorIllegalAddress
}

@test "a kernel that stores to a misaligned address" {
	finds alignment cudaErrorMisalignedAddress
}

@test "a kernel whose assertion fails" {
	finds assertion cudaErrorAssert
}
