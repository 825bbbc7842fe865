# SPDX-License-Identifier: GPL-2.0-only OR MIT
# For the KASAN guest: instances, readers and jobs come and go under the module, which does too.
# Kprobes are off for part of the time, so that it also meets what has gone unseen.
# shellcheck source=tests/guest/stress.bash
. guest/stress.bash
# shellcheck source=tests/guest/ftrace.bash
. guest/ftrace.bash

use_instance() {
	make_instance a || :
	lose_while_reading a || :
	tracevet run -- bash -c '. guest/ftrace.bash; lose_while_reading a' || :
	rmdir "$INSTANCES/a"
}

switch_kprobes() {
	echo $((RANDOM % 3 > 0)) >/sys/kernel/debug/kprobes/enabled
}

# churn ROUNDS: of use_instance.
churn() {
	local reloads=0

	# A probe that traps runs in a stricter context than one that jumps.
	echo 0 >/proc/sys/debug/kprobes-optimization
	mkfifo silence
	: >rounds
	keep use_instance
	keep switch_kprobes
	watch_totals >totals &
	until (($(grep -cx use_instance rounds) >= $1)); do
		load_module
		pause 6
		until rmmod tracevet 2>/dev/null; do pause 0.3; done
		reloads=$((reloads + 1))
	done
	touch stop
	wait
	echo "reloads=$reloads $(<totals)"
	lacks "$(<totals)" fell
	check_kernel
}
