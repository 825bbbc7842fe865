# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck disable=SC2154 # bats sets $output
load ../helpers
load root

@test "make works alone on a bare system, and says what it installs" {
	on_bare_system 'make; build/tracevet cpu --json'
	contains "$output" 'deps: installing '
	contains "$output" '"core_types":[{'
}

@test "make deb works alone on a bare system" {
	on_bare_system 'make deb; for deb in build/*.deb; do dpkg-deb --contents "$deb"; done'
	contains "$output" ./usr/lib/tracevet/tracevet-bpf.so
	contains "$output" /dkms.conf
}

@test "no other job of scripts/deps enables a service either" {
	on_bare_system 'for job in lint bench full; do scripts/deps $job; done'
}

@test "make test works alone on a bare system" {
	on_bare_system 'make test'
	grep -E ' # skip|^[0-9]+ passed, ' <<<"$output" | sed 's/^/# /' >&3
	[[ $output =~ [1-9][0-9]*\ passed,\ 0\ failed ]]
}
