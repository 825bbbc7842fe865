# SPDX-License-Identifier: GPL-2.0-only OR MIT
# For tests that run with either $PRODUCER: module or bpf.

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	[ "$PRODUCER" = bpf ] || load_module
}

teardown() {
	stop_outsider
	unload_modules
}

need_probe() {
	[ "$PRODUCER" = module ] || bpf_can_probe || skip 'BPF cannot probe this kernel'
}

need_module() {
	[ "$PRODUCER" = module ] || skip 'this is about the module'
}
