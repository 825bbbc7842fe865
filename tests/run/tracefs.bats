# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Run by tests/vm/run.bats in a 6.1 guest, beside `static`: cuda_user with the real runtime.
load guest/guest
load guest/run

EVENTS=/sys/kernel/tracing/uprobe_events

setup_file() {
	load_module
}

@test "several runtimes in turn, one of them written over" {
	cp static second
	watch --cuda sh -c './static fail threads fork; cuda_user fail; ./second fail; cp static second
		./second fail; ./static fail'
	exact
	equal "$(jq -r '.sources[] | select(.name == "cuda") | .method' "$RESULT")" uprobe_events
	equal "$(<$EVENTS)" ""
}

@test "a second run keeps its own counts, and clears up after one that died with its janitor" {
	mkfifo go
	tracevet run --cuda ./static wait fail <>go >seen 3>&- &
	eventually test -s seen
	before=$(<$EVENTS)
	watch --cuda ./static threads
	exact
	equal "$(<$EVENTS)" "$before"

	read -r janitor _ <"/proc/$!/task/$!/children" || :
	kill -KILL "$janitor" $!
	wait $! || :
	equal "$(<$EVENTS)" "$before"
	watch --cuda true
	equal "$(<$EVENTS)" ""
	echo >go
	eventually grep -q cudaMalloc seen
}
