# SPDX-License-Identifier: GPL-2.0-only OR MIT
# For the tests of BPF ring buffers, which run tests/ringbuf/drop.c.
# shellcheck disable=SC2154 # bats sets $output

# drops FILE: the drops in a JSON result, as `drop` prints its own.
drops() {
	jq -r '[.counters[] | select(.domain == "bpf" and .count > 0) | "\(.map)=\(.count)"]
		| join(" ")' "$1"
}

# counts_exactly: the job failed for the drops that it printed, and there were some.
counts_exactly() {
	equal "$status:$(drops "$RESULT")" "1:$output"
}

# Linux 7.3 builds the helpers without ftrace sites.
helpers_are_traceable() {
	[[ $(uname -r) == 6.[0-9].* || $(uname -r) == 6.1[0-2].* ]]
}

# BPF needs fexit too, which Debian's kernels have on x86, and on arm64 after 6.1.
bpf_can_probe() {
	helpers_are_traceable && [[ $(uname -mr) == *x86_64 || $(uname -mr) == 6.12.*aarch64 ]]
}

# The kinds of program that the module can count here.
exact_programs() {
	echo tracepoint timer
	! helpers_are_traceable || echo kprobe
}

# Its tests are skipped on a kernel with no ring buffers, such as the one with KASAN.
need_bpf() {
	[ -e /proc/sys/kernel/unprivileged_bpf_disabled ] || skip 'this kernel has no BPF'
}

need_btf() {
	[ -e /sys/kernel/btf/vmlinux ] || skip 'this kernel has no BTF'
}

probe_is_off() {
	! grep -q bpf_ringbuf /sys/kernel/tracing/enabled_functions /sys/kernel/debug/kprobes/list
}

# start_outsider: a `drop` outside any job, which drops records on a timer until stop_outsider.
start_outsider() {
	mkfifo ready stop
	drop -d 'echo >ready; read go <stop' "$@" timer >outsider 3>&- &
	OUTSIDER=$!
	read -r <ready
}

stop_outsider() {
	[ -n "${OUTSIDER-}" ] || return 0
	echo >stop
	wait "$OUTSIDER"
	OUTSIDER=
}
