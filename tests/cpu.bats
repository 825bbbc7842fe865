# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck disable=SC2154 # bats sets stderr
load helpers

SAMPLES=$BATS_TEST_DIRNAME/cpu

# types FILE FILTER: what the jq filter makes of each core type, joined by "; ".
types() {
	tracevet cpu --json --from "$1" | jq -r "[.core_types[] | $2] | join(\"; \")"
}

# refused TEXT MESSAGE
refused() {
	run -2 --separate-stderr tracevet cpu --from - <<<"$1"
	equal "$output" ""
	contains "$stderr" "$2"
}

# x86_cpuinfo VENDOR FAMILY MODEL STEPPING BRAND [PROCESSOR]
x86_cpuinfo() {
	printf 'processor: %d\nvendor_id: %s\ncpu family: %d\nmodel: %d\nstepping: %d\n' "${6-0}" "${@:1:4}"
	printf 'model name: %s\nflags: fpu\n' "$5"
}

@test "cpu: the tables are in order, without duplicates, and agree with libipt" {
	unit cpu_tables
}

@test "cpu: random machines read back from every format, pasted or cut short" {
	unit cpu_dumps
}

@test "cpu: this machine reads as its kernel describes it" {
	local filter='.core_types | map(.id) | unique'

	run --separate-stderr tracevet cpu --json
	equal "$(jq -c "$filter" <<<"$output")" \
		"$(tracevet cpu --json --from /proc/cpuinfo | jq -c "$filter")"
	above "$(jq '.core_types | map(.count) | add + 1' <<<"$output")" "$(nproc)"
}

@test "cpu: the cpuid program's dump of this machine gives the live identity" {
	command -v cpuid >/dev/null || skip "cpuid is not installed"
	local filter='.core_types | map(del(.cpus, .count, .microcode, .mixed_microcode)) | .[0]'

	equal "$(cpuid -r | tracevet cpu --json --from - | jq -c "$filter")" \
		"$(tracevet cpu --json | jq -c "$filter")"
}

@test "cpu: a saved file or its directory is named anew from its raw numbers" {
	equal "$(types "$SAMPLES" '"\(.cpus) \(.name) \(.core) \(.role) \(.pt.payloads_lip)"')" \
		"0-1 Alder Lake Golden Cove performance false; 3 Alder Lake Gracemont efficiency true"
	equal "$(types "$SAMPLES/cpus" '.pt | has("mtc_periods")')" "false; false"

	run -0 tracevet cpu --from "$SAMPLES/cpus"
	contains "$output" "0-1       2  GenuineIntel  Alder Lake  Golden Cove  0x90672  Intel PT"
	contains "$output" "Offline, so not read: 2"
	contains "$output" "0x25 on some, newer on others"
	contains "$output" 'A "chip" \x1b[31m'
}

@test "cpu: a damaged cpus file is refused with its line" {
	refused "$(head -n 3 "$SAMPLES/cpus")" "stdin:3: cut short"
	refused "$(sed '3s/id=0x0/id=0x10/' "$SAMPLES/cpus")" "stdin:3: id=0x100090672 is out of range"
	refused "$(sed '3s/cpu=1/cpu=0/' "$SAMPLES/cpus")" "stdin:3: CPU 0 is listed twice"
	refused "$(sed '2s/x86/riscv/' "$SAMPLES/cpus")" "stdin:2: unsupported architecture riscv"
	refused "$(sed '5s/x86/arm/' "$SAMPLES/cpus")" "stdin:5: CPUs of two architectures"
}

@test "cpu: an old Arm dump says that it describes one CPU" {
	run -0 tracevet cpu --from "$SAMPLES/arm-old.cpuinfo"
	contains "$output" "0,2       2  Arm     Cortex-A15  0x412fc0f3"
	contains "$output" "describes one CPU only"

	run -0 tracevet cpu --json --from - < <(grep -v ^processor "$SAMPLES/arm-old.cpuinfo")
	contains "$output" '"cpus":"0","count":1'
	lacks "$output" '"note"'
}

@test "cpu: a POWER guest has a physical and an architected name" {
	equal "$(types "$SAMPLES/ppc-guest.cpuinfo" '"\(.cpus) \(.name) \(.architected)"')" \
		"8 POWER10 POWER9"
}

@test "cpu: older InstLatx64 layouts, and libcpuid on Arm" {
	local filter='"\(.cpus) \(.name) \(.pt.num_address_ranges)"'

	equal "$(types "$SAMPLES/everest.txt" "$filter")" "0-1 Skylake 2"
	equal "$(types <(grep '^CPUID 0' "$SAMPLES/everest.txt") "$filter")" "0-1 Skylake 2"
	equal "$(types <(sed 's/CPUID Registers (CPU #\(.\).*/CPU#00\1 AffMask: 0x1/' \
		"$SAMPLES/everest.txt") "$filter")" "1-2 Skylake 2"
	equal "$(types <(grep -v 02490002 "$SAMPLES/everest.txt") "$filter")" "0-1 Skylake null"
	equal "$(types "$SAMPLES/libcpuid-arm.txt" '"\(.cpus) \(.name)"')" "0 Cortex-A53; 2 Cortex-A72"
}

@test "cpu: the brand string tells shared signatures apart" {
	equal "$(types <(
		x86_cpuinfo GenuineIntel 6 0x8e 12 'Intel(R) Core(TM) i7-8665U CPU @ 1.90GHz' 0
		x86_cpuinfo GenuineIntel 6 0x8e 12 'Intel(R) Core(TM) i7-10510U CPU @ 1.80GHz' 1
		x86_cpuinfo GenuineIntel 6 0x8e 12 'Virtual CPU' 2
		x86_cpuinfo AuthenticAMD 23 0x31 0 'AMD Ryzen Threadripper 3970X' 3
		x86_cpuinfo AuthenticAMD 23 0x31 0 'AMD EPYC 7742' 4
	) .name)" "Whiskey Lake; Comet Lake; Whiskey Lake or Comet Lake; Castle Peak; Rome"
}

@test "cpu: KVM that poses as Hyper-V is named KVM" {
	local dump='CPUID 00000000: 00000001-756E6547-6C65746E-49656E69
		CPUID 00000001: 00050654-00000000-80000000-00000000
		CPUID 40000000: 40000005-7263694D-666F736F-76482074
		CPUID 40000100: '

	equal "$(types - .hypervisor <<<"$dump 40000101-4B4D564B-564B4D56-0000004D")" KVM
	equal "$(types - .hypervisor <<<"$dump 00000000-00000000-00000000-00000000")" Hyper-V
}

@test "cpu: an unknown id borrows no name, and is a finding" {
	run -1 tracevet cpu --json --from <(x86_cpuinfo GenuineIntel 6 0xfe 0 'Intel(R) Xeon(R)')
	contains "$output" '"name":null,"core":null,"id":"0xf06e0"'
	run -1 tracevet cpu --from <(sed s/0xc0f/0x100/ "$SAMPLES/arm-old.cpuinfo")
	contains "$output" "Arm     unknown  0x412f1003"
	run -0 tracevet cpu --json --from <(x86_cpuinfo AuthenticAMD 26 0x50 0 'AMD Eng Sample')
	contains "$output" '"name":null,"core":"Zen 6"'
}

@test "cpu: wrapped flags still count, and missing ones are not taken for no Intel PT" {
	equal "$(types <(cpudump cpuinfo-x86 1 | fold -s) '.pt != null')" true
	run tracevet cpu --from <(cpudump cpuinfo-x86 1 | grep -v ^flags)
	contains "$output" "lacks the line"
	lacks "$output" none
}

@test "cpu: anything else is refused, and the message says what it was" {
	refused $'processor : 0\nhart : 1\nisa : rv64imafdc' "unsupported architecture: this cpuinfo is from RISC-V"
	refused $'vendor_id : IBM/S390\n# processors : 2' "from s390"
	refused $'system type : x\nprocessor : 0\nCPU Family : Loongson-64bit' "from LoongArch"
	refused $'system type : x\nprocessor : 0\ncpu model : x\nwait instruction : yes' "from MIPS"
	refused "Architecture: x86_64" "not a CPU dump of a known format"
	refused "$(cpudump cpuinfo-arm 2 | head -n -3)" "cut short: CPU 1 has no 'cpu part' line"
	refused "$(cpudump cpuinfo-arm 2 | tail -n +2)" "has no 'processor' line"
	refused "$(cpudump cpuid-r 2 | head -n -20)" "cut short: CPU 1 lacks CPUID leaf 0x14"
	refused "$(cpudump libcpuid 1 && cpudump libcpuid 1)" "CPU 0 is listed twice"
	refused "$(x86_cpuinfo GenuineIntel 6 1 1 x 65536)" "past the limit of 65536 CPUs"
	refused "$(x86_cpuinfo GenuineIntel 6 256 1 x)" "stdin:4: '256' is not a valid model"

	run -2 tracevet cpu --from /dev/null
	contains "$output" "empty"
	run -2 tracevet cpu --from "$BATS_TEST_TMPDIR"
	contains "$output" "cpus: No such file"
	run -2 tracevet cpu /proc/cpuinfo
	contains "$output" "--from FILE"
}

@test "cpu: every dump of the corpus gives its expected core types" {
	need_shared corpus/cpu
	cd "$SHARED/corpus/cpu"
	for file in $(awk -F'\t' 'NR > 1 && $2 != "other" { print $1 }' EXPECTED.tsv | uniq); do
		echo "\"$file\""
		tracevet cpu --json --from "$file"
	done >"$BATS_TEST_TMPDIR/got"
	run -0 jq -nr --rawfile expected EXPECTED.tsv -f "$BATS_TEST_DIRNAME/cpu_corpus.jq" \
		"$BATS_TEST_TMPDIR/got"
	equal "$output" ""

	awk -F'\t' '$2 == "other" { print $1 }' EXPECTED.tsv | while read -r file; do
		refused "$(<"$file")" "unsupported architecture"
	done
}

@test "cpu: the tables cover the collected facts" {
	need_shared facts
	cd "$SHARED/facts"
	# unnamed FILE AWK_PROGRAM DOMAIN: the values that the program prints and explain cannot name.
	unnamed() {
		awk -F'\t' "NR > 1 && $2" "$1" >"$BATS_TEST_TMPDIR/values"
		# shellcheck disable=SC2094 # both only read it
		tracevet explain --json "$3" - <"$BATS_TEST_TMPDIR/values" | jq -r '.name // .core' |
			paste "$BATS_TEST_TMPDIR/values" - | awk -F'\t' '$2 == "null" || $2 == "" { print $1 }' |
			xargs
	}
	# These three are artefacts of one source; see arm-parts.def.
	equal "$(unnamed arm-parts.tsv '1 { print $1 "0f" substr($2, 3) "0" }' midr)" \
		"0x420f0a10 0x420f0af0 0x430f5160"
	equal "$(unnamed ppc-pvr.tsv '1 { print $2 }' pvr)" ""
	equal "$(unnamed x86-models.tsv '$3 !~ /-/ { print $1 "-" $2 "-" substr($3, 3) }' x86)" ""
}
