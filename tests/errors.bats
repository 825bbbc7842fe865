# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The reader, on snapshots. tests/snapshots/formatN must open, unchanged, in every later release.
load helpers

setup() {
	SAVED=$ROOT/tests/snapshots/format1
	cd "$BATS_TEST_TMPDIR" || return
	cp -r "$SAVED" copy
}

counts() {
	tracevet errors --json "$@" | jq -r '[.counters[] | select(.count > 0) | "\(.name)=\(.count)"] | join(" ")'
}

@test "people get shares, ages, advice and what was not watched" {
	run -0 tracevet errors --from "$SAVED"
	[[ $output =~ aux_truncated\ +intel_pt\ +3\ +12\.5%\ of\ 24\ +10\ s\ ago ]]
	[[ $output =~ lost_records\ +software\ +1067\ +10\ min\ ago ]]
	contains "$output" 'Enlarge the AUX buffer'
	contains "$output" 'kprobes are switched off'
	lacks "$output" $'\e'
	run -1 tracevet errors --from "$SAVED" --check
}

@test "a flag's meaning and advice follow the PMU" {
	for pmu in cs_etm arm_spe_0; do
		{ head -n 1 "$SAVED/errors" && echo "domain=perf name=aux_collision pmu=$pmu count=3" &&
			echo end=errors records=1; } >$pmu
	done
	run -0 tracevet errors --from cs_etm --check
	lacks "$output" 'What to do'
	run -1 tracevet errors --from arm_spe_0 --check
	contains "$output" 'raise the period'
	sed -i '2{s/collision/truncated/; p; s/cs_etm/intel_pt/}; s/records=1/records=2/' cs_etm
	run -1 tracevet errors --from cs_etm --check
	contains "$output" 'other users of the sink'
	contains "$output" 'one function'
}

@test "JSON has exact counts, zeros and the sources" {
	run -0 tracevet errors --from "$SAVED" --json
	equal "${#lines[@]}" 1
	contains "$output" '"count":9007199254740993,'
	equal "$(jq -c '[.epoch[:8], (.counters[] | select(.name == "lost_samples").count),
		(.sources[] | select(.state != "active") | .name, .missed)]' <<<"$output")" '["86989e39",0,"open",2]'
}

@test "rows by program add up to the totals, and odd names stay text" {
	tracevet errors --from "$SAVED" --save >saved
	equal "$(tracevet errors --from saved --json)" "$(tracevet errors --from "$SAVED" --json)"
	run -0 tracevet errors --from saved --by program
	contains "$output" 'a "b"\x1b\xff'
}

@test "a program may be named like a header" {
	sed -i 's/program=gdb/program="tracevet=errors"/' copy/programs
	tracevet errors --from copy --save >saved
	equal "$(counts --from saved)" "$(counts --from "$SAVED")"
}

@test "--since gives the difference, and failed opens and denominators are no finding" {
	sed -i 's/count=24 /count=30 /; s/count=100 /count=104 /' copy/errors
	equal "$(counts --from copy --since "$SAVED/errors")" 'aux_records=6 ENOENT=4'
	run -0 tracevet errors --from copy --since "$SAVED" --check
	sed -i 's/count=5 /count=6 /' copy/errors
	run -1 tracevet errors --from copy --since - --check <"$SAVED/errors"
	run -2 tracevet errors --from "$SAVED" --since copy
	contains "$output" 'not the earlier one'
}

# quiet: makes the copy a snapshot with nothing counted since the saved one, and every source active.
quiet() {
	sed -i 's/state=unavailable/state=active/' copy/sources
	cp -r copy before
}

@test "--check cannot tell if a source that could hide loss missed calls, or was down at either end" {
	quiet
	for change in '/=aux /s/missed=0/missed=3/' '/=aux /s/=active/=unavailable/' '/=aux /s/$/ unfollowed=2/'; do
		sed "$change" before/sources >copy/sources
		run -2 tracevet errors --from copy --since before --check
		contains "$output" 'cannot tell, as aux was not'
		run -0 tracevet errors --from copy --since before --check --allow-unwatched
		run -0 tracevet errors --from copy --since before
	done
	sed '/=throttle /s/=active/=unavailable/' before/sources >copy/sources
	run -2 tracevet errors --from before --since copy --check
	run -0 tracevet errors --from before --since copy --check --ignore throttle
	sed '/=open /s/missed=2/missed=9/; /=report /s/=active/=unavailable/' before/sources >copy/sources
	run -0 tracevet errors --from copy --since before --check
}

# row NAME COUNT [FIELD]...: adds a row to "made", a snapshot with no sources.
row() {
	echo "domain=${DOMAIN:-perf} name=$1 pmu=${PMU:-intel_pt} count=$2 ${*:3}" >>rows
	{ head -n 1 "$SAVED/errors" && cat rows && echo "end=errors records=$(wc -l <rows)"; } >made
}

@test "--max-loss holds the worst PMU to its share of time off, and --ignore takes CUDA errors" {
	row aux_truncated 1 && row aux_records 9999 && row aux_off_ms 10 && row aux_on_ms 990
	run -0 tracevet errors --from made --check --max-loss 1%
	contains "$output" '1.0% of the time'
	run -1 tracevet errors --from made --check --max-loss 0.9%
	PMU=arm_spe_0 row aux_off_ms 9 && PMU=arm_spe_0 row aux_on_ms 1
	run -1 tracevet errors --from made --check --max-loss 89%
	DOMAIN=cuda row cudaErrorMemoryAllocation 1
	run -1 tracevet errors --from made --check --max-loss 90% --ignore cudaErrorInvalidValue
	run -0 tracevet errors --from made --check --json --max-loss 90% --ignore cudaErrorMemoryAllocation
	equal "$(jq -c '[.finding, .passed, .reason]' <<<"$output")" '[true,true,null]'
	run -2 tracevet errors --from made --check --ignore pte_bad_opc
	run -2 tracevet errors --from made --max-loss 1%
}

@test "advice never names a buffer that is no larger than the one that was used" {
	row lost_records 5 ring=$((16 << 20)) aux=$((4 << 20))
	row aux_truncated 5 ring=$((64 << 20)) aux=$((128 << 20))
	PMU=cpu row lost_records 5 ring=$((256 << 20))
	for pmu in arm_spe_0 cs_etm intel_bts; do PMU=$pmu row aux_truncated 1 aux=4096; done
	advice=$(tracevet errors --from made | tr -s '\n ' ' ')
	contains "$advice" 'held 16M. Enlarge the ring (perf record -m 128M,4M)'
	contains "$advice" 'held 128M. Enlarge the AUX buffer (perf record -m 64M,256M), or trace less'
	contains "$advice" 'held 256M. No larger one would help'
	contains "$advice" '(perf record -m 512K,4M), or sample less often'
}

@test "a snapshot shows no zero for a counter that its producer did not have" {
	tracevet errors --from "$SAVED" --save >saved
	lacks "$(tracevet errors --from saved --json; tracevet errors --from saved --prometheus)" aux_off
}

@test "--since across a reload gives the new totals and says so" {
	sed -i 's/epoch=8/epoch=9/' copy/*
	run -1 tracevet errors --from copy --since "$SAVED" --check
	contains "$output" 'new epoch'
	contains "$output" 1067
}

@test "keys, records and names from a later version are taken in stride" {
	sed -i 's/$/ later="a b"/; 2i newkind=1' copy/errors
	sed -i 's/name=pte_nomap code=13/name=pte_later code=99/; s/name=ENOENT/name=other/' copy/errors
	equal "$(counts --from copy)" "$(counts --from "$SAVED" | sed s/pte_nomap/pte_later/)"
}

@test "a pasted or re-saved snapshot reads the same" {
	want=$(tracevet errors --from "$SAVED" --json)
	cat "$SAVED"/{sources,errors} >clean
	sed 's/$/\r/' clean >crlf
	{ printf '\xef\xbb\xbf' && cat clean; } >bom
	{ echo '# cat sources errors' && sed 's/^/    /; s/ count/\tCOUNT/' clean && echo 'root@host:~# '; } >pasted
	iconv -t UTF-16 crlf >utf16
	grep --color=always -E 'aux|$' clean >coloured
	for file in clean crlf bom pasted utf16 coloured; do
		equal "$(tracevet errors --from "$file" --json)" "$want"
	done
}

refused() {
	sed "$1" "$SAVED/errors" >copy/errors
	run -2 --separate-stderr tracevet errors --from copy
	equal "$output" ''
	# shellcheck disable=SC2154
	contains "$stderr" "copy/$2"
}

@test "a damaged snapshot is refused with its file and line" {
	refused 's/count=3 /count=3x /' 'errors:5: count=3x is not'
	refused 's/count=3 /count=18446744073709551616 /' 'errors:5: count='
	refused 's/ count=3 / /' 'errors:5: count= is missing'
	refused '6s/.*/garbage/' 'errors:6: expected key=value'
	refused '6s/pmu=/pmu="/' 'errors:6: bad quoting'
	refused '$d' 'errors:11: cut short'
	refused 7d 'errors:11: 10 records were written but 9 are here'
	refused 's/format=1/format=2/' 'errors:1: format 2 is unknown'
	refused d 'errors:1: not a saved errors file'
	refused 's/epoch=8/epoch=9/' 'sources:1: epoch'
}

@test "what is no snapshot is refused by its cause" {
	tracevet errors --from "$SAVED" --json >json
	run -2 tracevet errors --from "$SAVED" --since json
	contains "$output" 'errors --save'
	run -2 tracevet errors --from /bin/sh
	contains "$output" 'not a text file'
	run -2 tracevet errors --from /dev/zero
	contains "$output" 'larger than the limit'
	run -2 tracevet errors --from absent
	contains "$output" 'absent: No such file'
}

@test "snapshots, report lines and escaping hold for any bytes" {
	unit counters
}

@test "time off and on equal a walk through each millisecond, whatever the order of records" {
	unit stops
}

@test "rows of a domain that only a newer producer knows are kept, and are a finding" {
	{ head -n 1 "$SAVED/errors" && printf '%s\n' 'domain=perf name=lost_records count=0' \
		'domain=tpu name=stall code=7 count=2' 'domain=TPU name=stall code=7 count=1' \
		'domain="n\x1b\x22" name=stall count=5' 'domain=quiet name=stall count=0' 'end=errors records=5'; } >newer
	run -0 tracevet errors --from newer
	[[ $output =~ [Tt][Pp][Uu]\ +stall\ +3 ]]
	lacks "$output" $'\e'
	lacks "$output" 'No loss'
	run -1 tracevet errors --from newer --check --allow-unwatched
	run -0 tracevet errors --from newer --since newer --check
	equal "$(tracevet errors --from newer --json | jq -c '[.counters[1:][] | [(.domain | ascii_downcase), .code, .count]]')" \
		'[["n\u001b\"",null,5],["quiet",null,0],["tpu",7,3]]'
	sed 's/=errors/=programs/' newer >programs
	tracevet errors --from programs --save >saved
	equal "$(counts --from saved)" 'stall=5 stall=3'
	tracevet errors --from saved --prometheus >prom
	equal "$(grep -c '^tracevet_errors_total{.*name="stall"}' prom)" 2
	promtool check metrics <prom
}
