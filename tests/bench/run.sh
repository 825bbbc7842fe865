#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What `run` adds to a job. The peer is the same job alone.
# shellcheck source=tests/bench/lib.bash
. "${0%/*}/lib.bash"
PATH=$ROOT/build/tests/run:$PATH

RUN='tracevet run --allow-unwatched --output /dev/null'

calc() {
	jq -n "$1"
}

# added RUNS OPTIONS COMMAND: milliseconds more than COMMAND takes alone.
added() {
	calc "$(ms "$1" "$RUN $2 $3") - $(ms "$1" "$3")"
}

# processes COUNT COMMAND
processes() {
	echo "sh -c 'for i in \$(seq $1); do $2; done'"
}

bench_ipt() {
	local start millions count

	start=$(added 20 --ipt /bin/true)
	row "run --ipt" "added to true" "$start" ms
	row "run --ipt --json" "added to true" "$(added 20 '--ipt --json' /bin/true)" ms
	for count in 100 1000; do
		row "run --ipt" "added to each of $count processes" \
			"$(calc "($(added 5 --ipt "$(processes $count /bin/true)") - $start) / $count")" ms
	done
	command -v ipt_user >/dev/null || return 0
	for millions in 3 30; do
		row "run --ipt, less its start" "decoding ${millions}M instructions" \
			"$(calc "$(ms 7 "$RUN --ipt ipt_user loop=$millions") - $start")" ms \
			alone "$(ms 7 "ipt_user loop=$millions")" 0.87
	done
}

bench_cuda() {
	local start count

	start=$(added 10 --cuda "$WORK/static")
	row "run --cuda" "added to one program, detaching included" "$start" ms
	for count in 10 100; do
		row "run --cuda" "added to each of $count programs" \
			"$(calc "$(added 3 --cuda "$(processes $count "$WORK/static")") / $count")" ms
	done
	for count in 100000 1000000; do
		row "run --cuda" "added to each of $count calls" \
			"$(calc "($(added 3 --cuda "$WORK/static loop=$count") - $start) * 1000 / $count")" µs
	done
}

# The least of three, since emulation only ever adds noise.
bench_guest() {
	cat >"$WORK/guest.sh" <<-'END'
		times_of() {
			for _ in 1 2 3; do
				start=${EPOCHREALTIME/./}
				"$@" >/dev/null 2>&1
				echo $(((${EPOCHREALTIME/./} - start) / 1000))
				sleep "$pause"
			done
		}
		best() {
			pause=2 times_of "$@" | sort -n | head -n 1
		}
		worst_in_a_row() {
			pause=0 times_of "$@" | sort -n | tail -n 1
		}
		alone=$(best ./static fail)
		echo "$(($(best tracevet run ./static fail) - alone))|a CUDA program|run, through BPF"
		echo "$(($(worst_in_a_row tracevet run ./static fail) - alone))|a CUDA program|run, through BPF, worst of three in a row"
		insmod tracevet.ko
		for option in '' ' --ipt' ' --cuda'; do
			echo "$(($(best tracevet run $option ./static fail) - alone))|a CUDA program|run$option"
		done
		for forks in 1 100; do
			perf=(perf record -qNB --no-bpf-event -o data -e faults -c 1 -m 4096 --call-graph dwarf
				bash -c "for ((i = 0; i < $forks; i++)); do (:); done")
			alone=$(best "${perf[@]}")
			echo "$(($(best tracevet run "${perf[@]}") - alone))|perf writing $(du -m data | cut -f 1) MiB|run"
		done
	END
	vm --kernel "$1" --copy "$WORK/static" --copy "$WORK/guest.sh" -- 'bash guest.sh' |
		while IFS='|' read -r time job what; do
			row "$what" "added to $job, emulated Linux $1" "$time" ms limit 1000 1
		done
}

bench_ipt
cudart=$(cudart) || exit 0
cc -o "$WORK/static" "$ROOT/build/tests/run/cuda_user.o" "$cudart/libcudart_static.a"
if $RUN --cuda --json --output - true | jq -e '.sources[] | select(.name == "cuda") | .method' >/dev/null; then
	bench_cuda
else
	echo "run: --cuda cannot probe on this host" >&2
fi
if [ "$(uname -m)" = x86_64 ]; then
	bench_guest 6.1
	bench_guest 6.12
fi
