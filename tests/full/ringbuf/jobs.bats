# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck disable=SC2016,SC2154 # the jobs expand their own words, and bats sets $stderr
load ../guest/guest
load ../guest/run
load ../guest/daemon
load ../guest/ringbuf
load producer

@test "drops in NMIs are exact, and are put down to the map's maker" {
	need_probe
	load_test_pmu nmi=1
	watch --ignore aux_truncated,aux_partial,aux_collision,lost_records \
		drop -n 40 -d 'for i in 1 2 3; do lose aux >/dev/null; done' nmi
	counts_exactly
	[ "$PRODUCER" = module ] ||
		equal "$(jq -c '[.counters[] | select(.map).program] | unique' "$RESULT")" '["drop"]'
}

@test "the drops of two busy CPUs are exact" {
	need_probe
	watch sh -c 'taskset -c 0 drop -n 20000 tracepoint & taskset -c 1 drop -n 20000 tracepoint; wait'
	equal "$status:$(counted ringbuf_drops)" "1:$(tr ' ' '\n' <<<"$output" | awk -F = '{ n += $2 } END { print n }')"
}

@test "a kprobe's program that drops nothing passes only where it can be watched" {
	watch drop -r kprobe
	if helpers_are_traceable; then equal "$status" 0; else equal "$status" 2; fi
}

@test "a job with no ring buffer passes, whatever drops and whatever is missed beside it" {
	mkfifo ready stop
	tracevet run drop -d 'echo >ready' -n 1000000000 kprobe &>/dev/null 3>&- &
	read -r <ready
	watch lose clean
	kill $! && ! wait $!
	equal "$status:$(sources ringbuf):$(counted ringbuf_drops)" 0:active:0
}

@test "the advice cures the drops, and --ignore tolerates them but --max-loss does not" {
	need_probe
	run -1 tracevet run --max-loss 100% drop tracepoint
	[[ $output =~ held\ 4K.*Give\ it\ ([0-9]+)\ bytes ]]
	run -0 tracevet run drop -s "${BASH_REMATCH[1]}" tracepoint
	run -0 tracevet run --ignore ringbuf_drops drop tracepoint
	contains "$output" 'The loss is tolerated'
}

@test "a job that reads a pinned ring buffer of an earlier one cannot pass" {
	mount -t bpf bpf /sys/fs/bpf
	drop -p /sys/fs/bpf/pinned -n 1 tracepoint
	watch drop -p /sys/fs/bpf/pinned -r tracepoint
	umount /sys/fs/bpf
	equal "$status:$(counted ringbuf_drops)" 2:null
	contains "$(sources ringbuf)" 'did not make'
}

@test "a reader that outlives the job is no pass, and the probe does not stay for it" {
	need_probe
	mkfifo ready stop
	watch sh -c 'drop -r -b "echo >ready; read go <stop" tracepoint >/dev/null 2>&1 3>&- & read go <ready'
	eventually probe_is_off
	echo >stop
	equal "$status" 2
	contains "$(jq -r .reason "$RESULT")" 'still running'
}

@test "a tracevet inside the job is no recorder, and an outer job has the inner one's drops" {
	need_probe
	watch unshare -m sh -c 'mount -t tmpfs none /dev; mknod /dev/null c 1 3
		tracevet run --allow-unwatched true'
	equal "$status:$(jq -r .reason "$RESULT")" '2:no recorder was seen in it'
	watch sh -c 'tracevet run --output inner drop tracepoint; :'
	counts_exactly
}

@test "freed ring buffers make room, and too many at once are no pass" {
	need_probe
	watch drop -c 2500 tracepoint
	counts_exactly
	watch prlimit --nofile=4096 drop -m 2100 -r tracepoint
	equal "$status" 2
	contains "$(sources ringbuf)" 'more BPF ring buffers'
}

@test "tracevetd and errors --interval watch the host when asked, and else say why not" {
	DIR=$BATS_TEST_TMPDIR/daemon
	if [ "$PRODUCER" = module ] || ! bpf_can_probe; then
		run -0 tracevet errors --interval 0.01 --count 1 --check
		run -2 tracevet errors --interval 0.01 --count 1 --check --ringbufs
		[ "$PRODUCER" = module ] || return 0
		unload_modules
		load_module ringbufs=1
	fi
	mkfifo ready stop
	drop -b 'echo >ready; read go <stop' tracepoint >seen 3>&- &
	local early=$!

	read -r <ready
	start_daemon --ringbufs
	echo >stop
	wait "$early"
	refresh_daemon
	[[ $(<seen) =~ by_reserve=([0-9]+) ]]
	eventually grep "map=\"by_reserve\".*program=\"drop\"} ${BASH_REMATCH[1]}\$" "$DIR/tracevet.prom"
	stop_daemon
}

@test "the module and BPF can both watch one ring buffer, and agree" {
	need_module
	bpf_can_probe || skip 'BPF cannot probe this kernel'
	DIR=$BATS_TEST_TMPDIR/daemon
	start_daemon --producer bpf --ringbufs
	watch drop tracepoint kprobe
	counts_exactly
	eventually grep "map=by_output program=drop count=$(total ringbuf_drops "" map=by_output) " "$DIR/programs"
	stop_daemon
}

@test "the module can come and go while programs are in its wrappers" {
	need_module
	mkfifo ready
	drop -d 'echo >ready' -n 1000000000 tracepoint 3>&- &
	read -r <ready
	for _ in 1 2 3 4 5; do
		rmmod tracevet
		load_module ringbufs=1
		eventually grep 'map=by_dynptr' "$DEBUGFS/errors"
	done
	kill $! && ! wait $!
}
