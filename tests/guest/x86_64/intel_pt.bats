# SPDX-License-Identifier: GPL-2.0-only OR MIT
load ../guest
load ../perf

teardown() {
	unload_modules
}

@test "the module counts what stock perf record -e intel_pt//u saw, from NMI" {
	load_module
	load_test_pmu nmi=1 period_us=10000 partial_every=3 collision_every=4
	save before
	lossy_pt_recording "$BATS_TEST_TMPDIR/data"
	seen=$(perf_aux_counts "$BATS_TEST_TMPDIR/data")
	lacks "$seen" =0
	agree "$seen" "$BATS_TEST_TMPDIR/before" "$DEBUGFS/errors"
}
