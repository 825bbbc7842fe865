# SPDX-License-Identifier: GPL-2.0-only OR MIT
load ../helpers

# identities VM_OPTION...: the core types without the module and with it.
identities() {
	local json

	json=$(vm "$@" -- 'tracevet cpu --json; insmod tracevet.ko && tracevet cpu --json; true')
	jq -sr 'map(.source + ": " + (.core_types | map("\(.cpus) \(.id) \(.name) \(.core)") | join("; ")))[]' <<<"$json"
}

@test "cpu: mixed x86 signatures, one of them unknown, are told apart" {
	local device=Skylake-Server-x86_64-cpu,core-id=0,thread-id=0
	local want="0 0x50654 Skylake Server Skylake"

	want+="; 1 0x90672 Alder Lake Golden Cove or Gracemont; 2 0xf06e1 null null"
	equal "$(identities --kernel 6.12 --cpu Skylake-Server --smp 1,maxcpus=3,sockets=3 \
		--qemu -device --qemu $device,socket-id=1,model=151,stepping=2 \
		--qemu -device --qemu $device,socket-id=2,model=254,stepping=1)" \
		"live: $want"$'\n'"module: $want"
}

@test "cpu: an overridden MIDR is named" {
	local want="0-1 0x411fd401 Neoverse V1 null"

	equal "$(identities --arch arm64 --cpu cortex-a72,midr=0x411fd401)" \
		"live: $want"$'\n'"module: $want"
}

@test "cpu: an unknown MIDR borrows no name from another implementer" {
	local want="0-1 0x410f1000 null null"

	equal "$(identities --arch arm64 --kernel 6.12 --cpu cortex-a72,midr=0x410f1000)" \
		"live: $want"$'\n'"module: $want"
}
