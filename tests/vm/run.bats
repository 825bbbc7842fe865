# SPDX-License-Identifier: GPL-2.0-only OR MIT
load ../helpers

@test "run --cuda: NVIDIA's runtime on Linux 6.1, where the probes go through tracefs" {
	[ "$(uname -m)" = x86_64 ] || skip "the guest is x86"
	cudart=$(cudart) || skip "no CUDA runtime"
	cc -o "$BATS_TEST_TMPDIR/static" "$BUILD/tests/run/cuda_user.o" "$cudart/libcudart_static.a"
	vm --kernel 6.1 --copy "$ROOT/tests/guest" --copy "$ROOT/tests/run/tracefs.bats" \
		--copy "$BATS_TEST_TMPDIR/static" -- 'bats tracefs.bats'
}
