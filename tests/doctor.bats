#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What no emulator can provoke is diagnosed from the descriptions in hosts/.
load helpers

# described HOST [CHANGE]...: a change is KEY=VALUE for the key's last use, -PART to drop the last
# such record, or +RECORD to add one.
described() {
	local text change

	text=$(grep ^part= "$ROOT/tests/hosts/$1.txt")
	for change in "${@:2}"; do
		case $change in
		-*) text=$(sed -z "s/\(.*\)part=${change#-}[^\n]*\n/\1/" <<<"$text") ;;
		+*) text+=$'\n'${change#+} ;;
		*) text=$(sed -zE "s/(.* )${change%%=*}=(\"[^\"]*\"|\S*)/\1$change/" <<<"$text") ;;
		esac
	done
	printf 'tracevet=host format=1\n%s\nend=host records=%s\n' "$text" "$(wc -l <<<"$text")"
}

# The exit status, and NAME:CAUSE for each failed check, which must have its cause and its fix.
verdict() {
	local status=0

	output=$("$@" --json) || status=$?
	jq -j --arg status "$status" '$status, (.checks[] | select(.ok | not) |
		if .cause > "" and .fix > "" and .advice > "" then " \(.name):\(.cause_id)" else " ?" end)' \
		<<<"$output"
}

# diagnosed WANT HOST [CHANGE]...: leaves the text for people in $output, as one line.
diagnosed() {
	described "${@:2}" >"$BATS_TEST_TMPDIR/host"
	equal "$(verdict tracevet doctor --from "$BATS_TEST_TMPDIR/host")" "$1"
	output=$(tracevet doctor --from "$BATS_TEST_TMPDIR/host" | tr -s ' \n' ' ')
}

@test "a host that traces passes, with its buffers, registers and errata" {
	diagnosed 0 skylake
	contains "$output" "8 MiB for one thread, or 1 MiB for each of 8 CPUs"
	contains "$output" "can trace on this host with Intel PT."
	run -0 tracevet doctor --json --from "$ROOT/tests/hosts/skylake.txt"
	equal "$(jq -c '[.can_trace, .aux_buffer.largest, .registers[0,-1], .errata]' <<<"$output")" \
		'[true,8388608,"AX","XMM0",["bdm70","skd007","skd010","skd022","skl014","skl168"]]'
	equal "$(jq -c '[.checks[] | [has("cause"), has("fix"), .ok]] | unique' <<<"$output")" \
		'[[true,true,true]]'
}

@test "a missing intel_pt PMU is put down to the CPU, a hypervisor, firmware or the kernel" {
	diagnosed "1 intel_pt:no_hardware" skylake -trace pt=0 vendor=AuthenticAMD id=0xa00f11
	diagnosed "1 intel_pt:no_hardware" skylake -trace pt=0 id=0x306c3 hypervisor=KVM
	diagnosed "1 intel_pt:hypervisor" skylake -trace pt=0 hypervisor=VMware
	contains "$output" "the hypervisor, VMware, hides it"
	diagnosed "1 intel_pt:hypervisor" skylake -trace pt=0 id=0xf06e0 hypervisor=KVM
	contains "$output" "pt_mode=1 Security cost:"
	diagnosed "1 intel_pt:hypervisor" skylake -trace pt=0 id=0x300f60 hypervisor=Xen
	diagnosed "1 intel_pt:firmware" skylake -trace pt=0
	diagnosed "1 intel_pt:no_driver" skylake -trace hypervisor=KVM
	diagnosed "1 intel_pt:no_sysfs" skylake -trace no_sysfs=1
}

@test "an empty or damaged trace is a failure, and on Broadwell VMX is blamed" {
	diagnosed "1 trace:vmx" skylake id=0x406f1 kvm_intel=1 bytes=0 items=0
	contains "$output" "modprobe -r kvm_intel"
	contains "$output" enable_virt_at_load
	diagnosed "1 trace:vmx" skylake id=0x406f1 bytes=0 items=0
	lacks "$output" "modprobe -r"
	diagnosed "0 vmx:vmx" skylake id=0x406f1 kvm_intel=1
	diagnosed "1 trace:empty_trace" skylake kvm_intel=1 bytes=0 items=0
	diagnosed "1 trace:hypervisor" skylake hypervisor=Xen bytes=0 items=0
	diagnosed "1 trace:damaged_trace" skylake errors=3
	diagnosed "1 trace:damaged_trace" skylake items=0
}

@test "a refused open is put down to paranoia, a security module or the kernel" {
	denied() {
		described skylake "${@:2}" | sed "/part=access/s/open_errno=0/open_errno=$1/" |
			verdict tracevet doctor --from -
	}
	equal "$(denied 13 paranoid=4 cap_perfmon=1)" "1 permission:paranoid aux_buffer:locked_memory"
	equal "$(denied 13)" "1 permission:security_module"
	equal "$(denied 38)" "1 permission:no_perf_events"
	equal "$(denied 24)" "1 permission:open_failed"
}

@test "a real seccomp filter is named, whether it refuses or kills" {
	for action in 1 13 38 kill; do
		contains "$(verdict deny_perf "$action" tracevet doctor)" " permission:seccomp"
	done
	equal "$(verdict deny_perf 0 tracevet doctor)" "$(verdict tracevet doctor)"
}

# sized WANT SIZE HOST [CHANGE]...: as diagnosed, with --aux-size unless SIZE is empty. It leaves
# the JSON in $output.
sized() {
	local ask=(tracevet doctor --from "$BATS_TEST_TMPDIR/host" ${2:+--aux-size "$2"})

	described "${@:3}" >"$BATS_TEST_TMPDIR/host"
	equal "$(verdict "${ask[@]}")" "$1"
	output=$("${ask[@]}" --json) || :
}

# aux_buffer FIELD: of that check, in $output
aux_buffer() {
	jq -r ".checks[] | select(.name == \"aux_buffer\").$1" <<<"$output"
}

@test "perf's default sizes follow what perf takes for privilege" {
	defaults() {
		described "$@" | tracevet doctor --json --from - | jq -r .aux_buffer.mmap_pages
	}
	equal "$(defaults skylake)" 256K,128K
	equal "$(defaults skylake mlock_kb=9000)" 256K,128K
	equal "$(defaults skylake cap_perfmon=1)" 512K,4M
	equal "$(defaults skylake paranoid=-1 mlock_kb=9000)" 8M,4M
	equal "$(defaults skylake '+part=access user_namespace=1 namespace_caps=1')" 512K,4M
	equal "$(defaults neoverse '+part=access cap_sys_admin=1' '+part=memory page_size=65536')" 256K,4M
	equal "$(defaults power)" 512K
}

@test "too little locked memory fails just when perf's buffers do not fit" {
	locked="1 aux_buffer:locked_memory"
	diagnosed 0 skylake memlock_kb=0
	diagnosed 0 skylake cap_perfmon=1 memlock_kb=32768
	diagnosed "$locked" skylake cap_perfmon=1 memlock_kb=32767
	contains "$output" "'perf record -m 256K,4M' fits the present limits"
	contains "$output" "cannot trace on this host with buffers of these sizes."
	diagnosed 0 skylake cap_perfmon=1 '+part=access cap_ipc_lock=1' aux_mapped=4194304
	diagnosed "$locked" skylake paranoid=-1 mlock_kb=0
	diagnosed 0 skylake memlock_kb=0 '+part=memory taken_kb=1024'
	diagnosed "$locked" skylake memlock_kb=0 '+part=memory taken_kb=1028'
	diagnosed "$locked" skylake memlock_kb=64 aux_mapped=65536
	diagnosed "1 trace:locked_memory aux_buffer:locked_memory" skylake map_errno=1 aux_mapped=0
	diagnosed 0 power memlock_kb=0
	sized 0 1M skylake
	sized "$locked" 1025k skylake
	sized 0 1M skylake cap_perfmon=1
}

@test "an SPE that serves some CPUs needs AUX buffers on those alone" {
	sized "1 coresight:firmware aux_buffer:locked_memory" 4M neoverse
	equal "$(jq -c '[.checks[] | select(.blocking).name]' <<<"$output")" '["aux_buffer"]'
	sized "0 coresight:firmware" 4M neoverse 'bytes=8192 pmu_cpus=4'
}

@test "a lack of memory fails root too" {
	short="1 aux_buffer:no_memory"
	unlimited=(skylake paranoid=-1 aux_mapped=4194304)
	sized 0 2G "${unlimited[@]}"
	sized "$short" 4G "${unlimited[@]}"
	sized 0 64M "${unlimited[@]}" '+part=memory available_kb=1000000'
	sized "$short" 128M "${unlimited[@]}" '+part=memory available_kb=1000000'
	sized "$short" "" skylake paranoid=-1 aux_mapped=65536
	sized "$short" "" skylake aux_mapped=65536
	diagnosed "1 trace:no_memory" skylake map_errno=12 aux_mapped=0
}

@test "either fix for locked memory is enough, and a huge sysctl is never advised" {
	for size in "" 2M 16M 64M; do
		host=(skylake cap_perfmon=1 aux_mapped=0)
		sized "1 aux_buffer:locked_memory" "$size" "${host[@]}"
		[[ $(aux_buffer advice) =~ \'ulimit\ -l\'\ to\ ([0-9]+) ]]
		memlock=${BASH_REMATCH[1]} fix=$(aux_buffer fix)
		sized 0 "$size" "${host[@]}" "memlock_kb=$memlock"
		sized 0 "$size" "${host[@]}" "${fix#sudo sysctl kernel.perf_event_}"
	done
	sized "1 aux_buffer:locked_memory" 128M skylake
	equal "$(aux_buffer fix)" "sudo prlimit --pid \$\$ --memlock=$((8 * (128 * 1024 + 516) * 1024))"
	contains "$(aux_buffer advice)" "perf record -m 256K,128M"
}

@test "a kernel on which a truncation can end the trace is a warning, where there is AUX trace" {
	warned="0 truncation:truncation_ends_trace"
	for kernel in 6.11.0 6.12.124+deb12-amd64 6.15 '6.6.30-rt30 disable_irq=1'; do
		diagnosed "$warned" skylake "kernel=$kernel"
	done
	contains "$output" "perf record -e intel_pt//u -m 256K,1M -- JOB"
	for kernel in 5.12.0 6.1.124 6.10.14 '6.16.0 disable_irq=1' '7.12.0 disable_irq=1' '""'; do
		diagnosed 0 skylake "kernel=$kernel"
	done
	diagnosed "0 coresight:firmware ${warned#0 }" neoverse kernel=6.12.0
	diagnosed 0 power kernel=6.12.0
	diagnosed "1 intel_pt:no_driver" skylake -trace kernel=6.12.0
	diagnosed "1 trace:empty_trace ${warned#0 }" skylake kernel=6.12.0 bytes=0
}

@test "a busy PMU's holder is named, and only a sure one is to be signalled" {
	diagnosed "1 trace:busy" skylake open_errno=16 '+part=holder pid=77 uid=0 name=perf seen=1'
	contains "$output" "perf (pid 77, uid 0)"
	contains "$output" "kill -INT 77"
	diagnosed "1 trace:busy" skylake open_errno=16 '+part=holder pid=77 name="a\x1b[2J"'
	contains "$output" 'probably a\x1b[2J (pid 77'
	lacks "$output" kill
	diagnosed "1 trace:busy" skylake open_errno=16
	diagnosed "0 sharing:shared" skylake '+part=holder pid=77 name=perf seen=1'
}

@test "the fixes that only look further run, and show what they promise" {
	fix() {
		described skylake "$@" | tracevet doctor --json --from - | jq -r '.checks[].fix // empty'
	}
	contains "$(eval "$(fix open_errno=22)")" EINVAL
	type -P ps free || skip "procps is not installed"
	contains "$(eval "$(fix open_errno=16 "+part=holder pid=$$")")" " $$ "
	contains "$(eval "$(fix map_errno=12 aux_mapped=0)")" available
}

@test "core types that differ are a warning, and one that traces is enough" {
	diagnosed "0 core_types:core_types_differ" alder-lake
	contains "$output" "Intel PT's payloads_lip, so"
	contains "$output" "taskset -c 0-15 "
	diagnosed 0 alder-lake pt_0_ecx=0x7
	diagnosed "0 trace:cpuset" alder-lake pt_0_ecx=0x7 unreachable=1
}

@test "Arm: each reason for having no SPE or CoreSight" {
	none=coresight:firmware
	diagnosed "0 $none" neoverse
	lacks "$output" FAIL
	diagnosed "1 arm_spe:kpti $none" neoverse -trace kpti=1
	contains "$output" "kpti=off"
	contains "$output" "Security cost:"
	diagnosed "1 arm_spe:driver_refused $none" neoverse -trace
	diagnosed "1 arm_spe:no_driver kpti:kpti $none" neoverse -trace spe_driver=0 kpti=1
	diagnosed "1 arm_spe:firmware $none" neoverse -trace spe_device=0
	diagnosed "1 arm_spe:no_hardware $none" neoverse -trace spe_device=0 id=0x410fd034 kpti=1
	diagnosed "1 arm_spe:hypervisor coresight:hypervisor" neoverse -trace spe_device=0 hypervisor=KVM
	diagnosed "0 coresight:no_driver" neoverse coresight_device=1
	diagnosed "0 trace:no_sink" neoverse '+part=trace pmu=cs_etm map_errno=12'
	diagnosed 0 neoverse '+part=trace pmu=cs_etm bytes=4096'
	contains "$output" "with Arm SPE and CoreSight."
}

@test "POWER: the branch history buffer has to hold branches" {
	diagnosed 0 power
	diagnosed "1 trace:hypervisor" power items=0
	diagnosed "1 trace:no_driver" power open_errno=95
	diagnosed "1 bhrb:no_driver" power -trace
}

@test "why the module is not loaded is said, and is no failure" {
	diagnosed "0 module:not_installed" skylake loaded=0
	diagnosed "0 module:not_loaded" skylake loaded=0 installed=1
	diagnosed "0 module:no_module_support" skylake loaded=0 no_support=1
	diagnosed "0 module:modules_disabled" skylake loaded=0 loading_disabled=1
	diagnosed "0 module:lockdown" skylake loaded=0 lockdown=integrity
	contains "$output" BPF
	diagnosed "0 module:lockdown" skylake loaded=0 lockdown=confidentiality
	lacks "$output" BPF
	diagnosed "0 module:signature" skylake loaded=0 signature_needed=1
}

@test "this host is diagnosed the same from its saved description" {
	saved=$BATS_TEST_TMPDIR/host
	tracevet doctor --save >"$saved"
	equal "$(verdict tracevet doctor --from "$saved")" "$(verdict tracevet doctor)"
	equal "$({ echo '$ tracevet doctor --save' && sed 's/$/\r/' "$saved"; } |
		tracevet doctor --save --from -)" "$(cat "$saved")"
}

@test "the registers are those that perf offers" {
	perf record -q -N -B -e cpu-clock:u -o "$BATS_TEST_TMPDIR/data" -- true ||
		skip "perf cannot record here"
	offered=$(perf record --user-regs=? 2>&1 | sed -n 's/^available registers: //p' | xargs)
	mask=$(tracevet doctor --save | grep -o ' regs=\S*' | cut -d= -f2)
	equal "$(tracevet explain --json regs "$(uname -m)" "$mask" | jq -r '.names[]' | xargs)" "$offered"
}

@test "a bad description or option exits 2 and names the cause" {
	refused() {
		run -2 tracevet doctor --from -
		contains "$output" "$1"
	}
	refused "not a saved host file" <<<"hello"
	refused "cut short" < <(described skylake | head -n 4)
	refused "no part=core" < <(described skylake -core)
	refused "core=1, which is not described" < <(described skylake core=1)
	refused "is no list of CPUs" < <(described skylake 'cpus="0;reboot"')
	refused "is no tracing PMU" < <(described skylake pmu=cpu)
	refused "is no tracing PMU" < <(described skylake 'pmu="intel_pt;reboot"')
	refused "machine=riscv64" < <(described skylake machine=riscv64)
	refused "page_size=5000" < <(described skylake '+part=memory page_size=5000')
	refused "nr_cpus=-1" < <(described skylake nr_cpus=-1)
	refused "bytes=many" < <(described skylake bytes=many)
	for size in 64 0M -1M 1X 99999999999999999999G; do
		run -2 tracevet doctor --aux-size "$size"
	done
	run -2 tracevet doctor --save host.txt
	contains "$output" "writes to stdout"
}
