# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The module under KASAN, lockdep and kmemleak, and what its hooks cost.
load ../helpers

on_kasan() {
	run -0 --separate-stderr vm --kernel kasan --timeout 7200 --copy "$ROOT/tests/guest" -- ". guest/stress.bash; $1"
	echo "# ${lines[*]}" >&3
}

@test "ten minutes and 200 reloads of everything at once: no report, no leak, no total that falls" {
	on_kasan 'stress 600 200'
	[[ $output =~ readings=([0-9]+) ]]
	above "${BASH_REMATCH[1]}" 200
}

@test "the tables of owners fill and are reclaimed under their readers" {
	on_kasan 'fill_tables 2200'
}

@test "every allocation of the load path can fail" {
	on_kasan fail_allocations
	[[ $output =~ refused=([0-9]+) ]]
	above "${BASH_REMATCH[1]}" 5
}

@test "a successful sample takes not one instruction more" {
	run -0 --separate-stderr vm --kernel 6.12 --smp 1 --qemu -icount --qemu shift=0,sleep=off \
		--copy "$ROOT/tests/guest" -- '. guest/cost.bash'
	read -r _ without with < <(grep '^sample ' <<<"$output")
	equal "$with" "$without"
	read -r _ without with < <(grep '^aux_record ' <<<"$output")
	above "$with" "$without"
}
