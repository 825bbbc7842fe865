#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The files in ringbuf/ run inside x86 guests, once with the module and once with BPF.
load ../helpers

# in_guest KERNEL FILE [VM_OPTION]...
in_guest() {
	cd "$ROOT" || return
	vm --kernel "$1" --append 'mitigations=off no5lvl norandmaps' --copy tests/guest \
		--copy tests/full/ringbuf "${@:3}" -- "status=0; for PRODUCER in module bpf; do
			PRODUCER=\$PRODUCER bats --tap --print-output-on-failure ringbuf/$2.bats || status=1
		done; exit \$status"
}

with_bpftrace() {
	in_guest "$1" bpftrace --memory 2048 --qemu -device --qemu virtio-blk-pci,drive=bpftrace \
		--qemu -drive --qemu "if=none,id=bpftrace,format=raw,readonly=on,file=$(bpftrace-image)"
}

@test "no job passes wrongly or fails wrongly: Linux 6.12" {
	in_guest 6.12 jobs
}

@test "no job passes wrongly or fails wrongly: Linux 7.3" {
	in_guest 7.3 jobs
}

@test "bpftrace's lost events are counted, and the advice cures them: Linux 6.12" {
	with_bpftrace 6.12
}

@test "bpftrace's lost events are counted, and the advice cures them: Linux 7.3" {
	with_bpftrace 7.3
}

@test "a reservation costs nothing until a job makes a ring buffer" {
	run -0 --separate-stderr vm --kernel 6.12 --smp 1 --qemu -icount --qemu shift=0,sleep=off \
		--copy "$ROOT/tests/guest" -- '. guest/ringbuf_cost.bash'
	read -r _ without with < <(grep '^module,_job_with_no_ring_buffer ' <<<"$output")
	equal "$with" "$without"
	read -r _ without with < <(grep '^module,_watched ' <<<"$output")
	above "$with" "$without"
}
