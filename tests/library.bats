#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# libtracevet, as it is built. tests/vm/library.bats has the installed one, on real loss.
load helpers

calls() {
	grep -oP '\btracevet_\w+(?=\([^)])' "$ROOT/include/libtracevet.h" | sort -u
}

@test "library: scans, with their options, errors and terms; a file that shrinks is an error" {
	unit library_scan
}

@test "library: pushed bytes give what their file gives, in any pieces" {
	unit library_push
}

@test "library: codes, counters and CPUs" {
	unit library_counters
}

@test "library: threads with a handle each do not race" {
	unit library_threads "$ROOT/tests/snapshots/format1"
	setarch -R true || skip "address randomisation cannot be turned off here"
	setarch -R "$BUILD/tsan/tests/unit/library_threads" "$ROOT/tests/snapshots/format1"
}

@test "library: real recordings get the command's results" {
	need_shared corpus/trace
	need_shared cases
	count=0
	while read -r file; do
		want=$(tracevet scan --json "$file" 2>/dev/null | jq -r '.error // (
			"\(.verdict) \(.format) \(.size) \(.perf.samples // 0)",
			(.causes[] | "\(.name) \(.count) \(.advice)"),
			(.pt.packets // {} | to_entries[] | "\(.key) \(.value)"),
			(.findings[]? | "\(.name) \(.stream) \(.offset)"), .unchecked[], .warnings[])')
		equal "$(libscan path 0 "$file")" "$want"
		count=$((count + 1))
	done < <(find "$SHARED"/corpus/{trace,arm} "$SHARED/cases" -type f \( -name '*data*' -o -name '*.pt' \))
	above "$count" 20
}

@test "library: the exported interface is the one that was announced" {
	diff -u "$ROOT/tests/library/interface.txt" <("$ROOT/tests/library/interface") ||
		fail 'see tests/library/interface'
	grep -oP '^A \K.*' "$ROOT/tests/library/interface.txt" | while read -r version; do
		grep -qF "$version" "$ROOT/CHANGELOG.md" || fail "the changelog does not name $version"
	done
}

@test "library: both forms export the header's calls and nothing else, and the manual has each" {
	equal "$(nm -D --defined-only "$BUILD/libtracevet.so.0" | grep -oP ' [^A] \K\w+' | sort)" "$(calls)"
	equal "$(nm -g --defined-only "$BUILD/libtracevet.a" | grep -oP ' . \K.*' | sort)" "$(calls)"
	equal "$(calls | grep -vxFf <(grep -oE 'tracevet_\w+' "$ROOT/docs/libtracevet.3"))" ''
}

@test "library: it has no writable data, and no way to print, exit, fork or handle a signal" {
	equal "$(size -A "$BUILD/libtracevet.a" | awk '/^\.(t?bss|t?data)/ && !/\.rel\.ro/ && $2')" ''
	equal "$(nm -u "$BUILD/libtracevet.a" | grep -Ew 'std(out|err)|(__)?v?printf(_chk)?|puts|putchar|perror|v?(err|warn)x?|syslog|_?exit|abort|__assert_fail|v?fork|system|popen|posix_spawnp?|sigaction|signal|raise|setenv|chdir|umask|setlocale')" ''
}
