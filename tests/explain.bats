#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
load helpers

# name DOMAIN VALUE...: the name of each answer
name() {
	tracevet explain --json "$@" | jq -r .name
}

# enum_values HEADER PATTERN: "NAME NUMBER" for each constant, as the compiler works it out
enum_values() {
	{
		printf '#include <stdio.h>\n#include "%s"\nint main(void) {\n' "$1"
		grep -oE "^\s+$2" "$1" | sed -E 's/\s+(.*)/printf("\1 %d\\n", \1);/'
		echo '}'
	} | cc -x c -o "$BATS_TEST_TMPDIR/values" -
	"$BATS_TEST_TMPDIR/values"
}

# Reads "ARCH BIT NAME" with the kernel's names, and compares them with those of each bit.
same_registers() {
	local want arch got

	want=$(tr '[:lower:]' '[:upper:]')
	cut -d' ' -f1 <<<"$want" | sort -u | while read -r arch; do
		got=$(while read -r _ bit _; do
			printf '0x%x\n' $((1 << bit))
		done < <(grep "^$arch " <<<"$want") | name regs "$arch" - | sed 's/^\$/r/; s/^%//')
		equal "${got^^}" "$(grep "^$arch " <<<"$want" | cut -d' ' -f3)"
	done
}

@test "the code tables are in order, without duplicates, and worded" {
	unit codes
}

@test "the ipt table is the installed libipt's enum" {
	equal "$(tracevet explain --json ipt | jq -r '"\(.name) \(.code)"')" \
		"$(enum_values /usr/include/intel-pt.h 'pte_[a-z_]+' | head -n 28)"
}

@test "the cuda table agrees with cudaGetErrorName" {
	dir=$(cudart) || skip "no CUDA runtime is present"
	unit codes "$dir/libcudart.so"
}

@test "the cuda table has every gathered row, in both numberings" {
	need_shared facts/cuda-errors.tsv
	rows=$(tail -n +2 "$SHARED/facts/cuda-errors.tsv")
	equal "$(cut -f2 <<<"$rows" | name cuda -)" "$(cut -f1 <<<"$rows")"
	equal "$(cut -f3 <<<"$rows" | name cuda --legacy -)" "$(awk '$3 != "" { print $1 }' <<<"$rows")"
}

@test "registers agree with each installed UAPI header" {
	for header in /usr/include/*/asm/perf_regs.h /usr/*/include/asm/perf_regs.h; do
		[ ! -e "$header" ] || enum_values "$header" 'PERF_REG_[A-Z0-9_]+'
	done | grep -v '_MAX ' | sed -E 's/PERF_REG_([A-Z0-9]+)_(\S+) (.*)/\1 \3 \2/' \
		>"$BATS_TEST_TMPDIR/rows"
	above "$(wc -l <"$BATS_TEST_TMPDIR/rows")" 30
	same_registers <"$BATS_TEST_TMPDIR/rows"
}

@test "registers of all eight architectures agree with the gathered rows" {
	need_shared facts/perf-regs.tsv
	tail -n +2 "$SHARED/facts/perf-regs.tsv" | sed -E 's/\t/ /; s/\tPERF_REG_[A-Z0-9]+_/ /' |
		same_registers
}

@test "Apple identifiers are unique, in order, and cover the gathered rows" {
	ids=$(tracevet explain --json apple | jq -r .id)
	tr '[:upper:]' '[:lower:]' <<<"$ids" | sed -E 's/([0-9]+)/ \1/g' |
		LC_ALL=C sort -cu -k1,1 -k2,2n -k3,3n
	need_shared facts/apple-devices.tsv
	# That one identifier's gathered name is only the identifier again.
	equal "$(tail -n +2 "$SHARED/facts/apple-devices.tsv" | cut -f1 | grep -vxFf <(echo "$ids"))" \
		iPhone99,11
}

@test "a code is taken in each form that people meet" {
	equal "$(name ipt 13 0xd 013 -13 0xfffffff3 0xfffffffffffffff3 PTE_NOMAP nomap -pte_nomap |
		uniq -c | xargs)" "9 pte_nomap"
	equal "$(name open 16 -16 ebusy -EBUSY 524 enotsup | xargs)" \
		"EBUSY EBUSY EBUSY EBUSY ENOTSUPP EOPNOTSUPP"
	equal "$(name itrace 7 INTEL_PT_ERR_LOST | xargs)" "ovr lost"
	equal "$(name CUDA 0x2bc illegaladdress | uniq)" cudaErrorIllegalAddress
	equal "$(name perf AUX_TRUNCATED; name pt OVF)" $'aux_truncated\novf'
}

@test "CUDA codes say whose fault they are, and --legacy renumbers them" {
	equal "$(tracevet explain cuda --json 35 700 600 | jq -r .likely_cause | xargs)" \
		"host application null"
	equal "$(name cuda 1 4 | xargs)" "cudaErrorInvalidValue cudaErrorCudartUnloading"
	equal "$(name cuda 1 4 --legacy | xargs)" "cudaErrorMissingConfiguration cudaErrorLaunchFailure"
	equal "$(name cuda --legacy 700 cudaErrorStubLibrary | xargs)" "null null"
}

@test "an unknown value exits 1 and borrows no name" {
	while read -r -a args; do
		run -1 tracevet explain --json "${args[@]}"
		equal "$(jq -c '[.name, .text > ""]' <<<"$output")" '[null,true]'
	done <<-EOF
		ipt 28
		ipt 4294967309
		ipt 99999999999999999999999
		itrace 0
		itrace -7
		cuda -1
		cuda 11
		open banana
		midr 0x410f1000
		midr 0xd4f
		midr 0x1410fd4f0
		x86 GenuineIntel-6-FE-0
		x86 0xf00806f8
		pvr 0x12345678
		apple iPhone1,9
		regs x86 0x1000000
		regs riscv a8
		packet 02 ff
		packet 3d 01
	EOF
}

@test "what cannot be looked up exits 2 and says why" {
	run -2 tracevet explain
	run -2 tracevet explain tpu 1
	contains "$output" "unknown domain 'tpu'"
	run -2 tracevet explain regs vax 1
	contains "$output" "unknown architecture 'vax'"
	run -2 tracevet explain ipt --legacy 1
	run -2 tracevet explain packet 3d0
	contains "$output" "neither hex bytes"
	run -2 tracevet explain pvr 800200
	contains "$output" "write it with 0x"
}

@test "CPU ids are taken as sysfs, cpuinfo and perf write them" {
	equal "$(printf '%s\n' 0x00000000410fd4f0 410FD4F0 $((0x410fd4f0)) 0x41/0xd4f '41 d4f' \
		neoverse-v2 | name midr - | uniq -c | xargs)" "6 Neoverse V2"
	equal "$(printf '%s\n' GenuineIntel-6-8F-8 genuineintel,6,143,8 GenuineIntel-6-8f 0x806f8 \
		$((0x806f8)) | name x86 - | uniq -c | xargs)" "5 Sapphire Rapids"
	equal "$(name x86 GenuineIntel-6-55-7)" "Cascade Lake"
	equal "$(printf '%s\n' 0x004e1202 '004e 1202' 78,4610 $((0x4e1202)) 0x0f000005 | name pvr - |
		uniq -c | xargs)" "5 POWER9"
	equal "$(name apple IPHONE16,1)" "iPhone 15 Pro"
	equal "$(tracevet explain --json apple iphone 8 | jq -r .id | xargs)" "iPhone10,1 iPhone10,4"
}

@test "every listed id gives its name back" {
	for domain in perf open pt ipt itrace cuda bpf pvr apple; do
		rows=$(tracevet explain --json "$domain")
		equal "$(jq -r .id <<<"$rows" | name "$domain" -)" "$(jq -r .name <<<"$rows")"
	done
	for domain in midr x86 packet regs; do
		above "$(tracevet explain "$domain" | wc -l)" 30
	done
}

@test "regs goes from mask to names and back" {
	equal "$(tracevet explain --json regs x86_64 0xc000001c0 | jq -c .names)" \
		'["BP","SP","IP","XMM1"]'
	equal "$(tracevet explain --json regs x86 bp,SP ip xmm1 | jq -r .mask)" 0xc000001c0
	equal "$(tracevet explain --json regs ppc64le 0x7ffffffffffffff | jq '.names | length')" 59
	equal "$(tracevet explain --json regs aarch64 0x4001c0000000 | jq -r .name)" lr,sp,pc,vg
	equal "$(tracevet explain --json regs armv7l 0x8000 | jq -r .name)" pc
}

@test "packet decodes each IP compression of FUP" {
	while IFS='|' read -r bytes want; do
		equal "$(tracevet explain --json packet "$bytes" |
			jq -r '"\(.name) \(.size) \(.fields.ipbytes) \(.fields.ip)"')" "fup $want"
	done <<-'EOF'
		1d|1 0 null
		3d 01 02|3 1 0x201
		5D01020304|5 2 0x4030201
		0x7d, 0x1, 0x2, 0x3, 0x4, 0x5, 0x6|7 3 0x60504030201
		\x9d\x01\x02\x03\x04\x05\x06|7 4 0x60504030201
		dd 01 02 03 04 05 06 07 08|9 6 0x807060504030201
	EOF
	equal "$(name packet 00 02 f3 02 23 | xargs)" "pad ovf psbend"
}

@test "- reads a value a line, however the file was saved" {
	run -1 tracevet explain ipt --json - < <(printf '\xef\xbb\xbf4\r\n\r\n -13\t\r\n99\r\n7')
	equal "$(jq -r .name <<<"$output" | xargs)" "pte_bad_opc pte_nomap null pte_eos"
}

@test "a value stays text on the terminal" {
	for domain in ipt x86 'regs x86'; do
		# shellcheck disable=SC2086 # regs takes two words
		run -1 tracevet explain $domain $'\e[2J-6-8F-8'
		lacks "$output" $'\e'
	done
}
