# SPDX-License-Identifier: GPL-2.0-only OR MIT
# For a guest under -icount shift=0: prints "CASE WITHOUT WITH", the instructions of a system call
# whose tracepoint makes three reservations, without and with tracevet.
set -eu
# shellcheck source=tests/guest/guest.bash
. guest/guest.bash

SUCCEEDS=(drop -t -n 200 -s 1048576 tracepoint)
FAILS=(drop -t -n 200 tracepoint)

in_job() {
	tracevet run --allow-unwatched --ignore ringbuf_drops --output /dev/null "$@"
}

# beside COMMAND...: measures a ring buffer outside a job, while that job's COMMAND is in `sh pause`.
beside() {
	in_job "$@" >/dev/null &
	read -r <ready
	"${SUCCEEDS[@]}"
	echo >go
	wait $!
}

measure() {
	echo "$1,_job_with_no_ring_buffer $succeeds $(beside sh pause)"
	echo "$1,_beside_one_that_is_watched $succeeds $(beside drop -r -b 'sh pause' tracepoint)"
	echo "$1,_watched $succeeds $(in_job "${SUCCEEDS[@]}")"
	echo "$1,_watched_and_full $fails $(in_job "${FAILS[@]}")"
}

mkfifo ready go
echo 'echo >ready; read go <go' >pause
succeeds=$("${SUCCEEDS[@]}")
fails=$("${FAILS[@]}")
load_module
measure module
unload_modules
measure BPF
