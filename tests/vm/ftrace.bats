#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# ftrace shuts itself down for good when it finds a fault, so each test needs a guest of its own.
load ../helpers

# The runner fails on any oops or warning. The second load reuses the memory of the first.
survives_dead_ftrace() {
	run -0 --separate-stderr vm "$@" --copy "$ROOT/tests/guest" -- '. guest/guest.bash
		load_module
		lose ring --during "insmod /root/testpmu.ko kill_ftrace=$(address_of ftrace_kill)"
		tracevet errors --check --ignore lost_records; echo "check=$?"
		rmmod tracevet && lose ring && lose aux && lose open
		tracevet run lose ring 2>&1; echo "bpf=$?"
		load_module && lose ring && cat $DEBUGFS/sources && rmmod tracevet && lose open'
	contains "$output" $'\ncheck=2'
	contains "$output" $'\nbpf=2'
	contains "$output" 'source=aux state=unavailable'
	contains "$output" 'ftrace has shut itself down'
}

@test "the module can be unloaded after ftrace has shut itself down: Linux 6.1" {
	survives_dead_ftrace --kernel 6.1
}

@test "the module can be unloaded after ftrace has shut itself down: Linux 6.12" {
	survives_dead_ftrace --kernel 6.12
}

# Linux checks for stale flags when its last user of ftrace goes, which is here the last rmmod.
@test "neither BPF nor the module leaves ftrace to shut itself down, after it was switched off" {
	run -0 --separate-stderr vm --kernel 6.12 --copy "$ROOT/tests/guest" -- '. guest/guest.bash
		tracevet run sh -c "lose clean; sysctl kernel.ftrace_enabled=0" 2>&1; echo "during=$?"
		tracevet run lose clean 2>&1; echo "before=$?"
		switch_ftrace_on
		while pidof tracevet >/dev/null; do sleep 0.1; done
		load_module && rmmod tracevet
		switch_ftrace_off && load_module && rmmod tracevet && switch_ftrace_on
		load_module && lose open && tracevet errors && rmmod tracevet'
	contains "$output" $'\nduring=2'
	contains "$output" $'\nbefore=2'
	[[ $output =~ open\ +ENOENT\ +1\  ]]
}
