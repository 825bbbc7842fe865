# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What all commands have in common.
load helpers

@test "every command's help has examples, and fits a terminal" {
	for command in summary cpu doctor errors run scan dump explain report; do
		contains "$(tracevet --help)" "  $command "
		run -0 tracevet "$command" --help
		contains "$output" $'Examples:\n  '
		equal "$(awk 'length > 80' <<<"$output")" ''
		equal "$(tracevet help "$command")" "$output"
		run -2 tracevet "$command" --nonsense
		contains "$output" 'unknown option --nonsense'
	done
}

@test "usage errors exit 2, on stderr alone, and stay text" {
	for args in $'no\e[2Jsuch' 'errors extra' 'errors --interval' 'errors --interval 0' 'errors --by pid' \
		'errors --json --save' 'errors --from x --interval 1' 'report pt' 'report perf throttle' \
		'report ipt nonsense' 'report pt ovf -1' 'report cuda 0'; do
		# shellcheck disable=SC2086
		run -2 --separate-stderr tracevet $args
		equal "$output" ''
		# shellcheck disable=SC2154
		contains "$stderr" "--help'."
		lacks "$stderr" $'\e'
	done
}

@test "a result that cannot be written is an error" {
	run -2 sh -c 'tracevet cpu >/dev/full'
	contains "$output" 'No space left'
}

@test "colour appears on a terminal only, and not under NO_COLOR" {
	command="tracevet errors --from '$ROOT/tests/snapshots/format1'"
	contains "$(env -u NO_COLOR script -qec "$command" /dev/null </dev/null)" $'\e[1m'
	lacks "$(NO_COLOR=1 script -qec "$command" /dev/null </dev/null)" $'\e'
}

@test "the summary shows the CPUs whatever else is there" {
	run -0 tracevet --json
	equal "$(jq -c .core_types <<<"$output")" "$(tracevet cpu --json | jq -c .core_types)"
	jq -e 'has("counters") != has("no_counters")' <<<"$output"
}

@test "includes point one way" {
	cd "$ROOT"
	run -1 grep -rE '#include "' include
	run -1 grep -rE '#include "[^"]*/' kmod
	run -1 grep -rP '#include "(?!lib/)' user/lib
	run -1 grep -rE '#include "(cli|kmod)/' user/{daemon,plugins}
	run -1 grep -rE 'aux/pt/|tv_pt_|TV_PT' user/lib/{scan,perfdata,api} user/cli/{scan,scan.c,dump.c}
	run -1 grep -rE '"lib/(scan|job|api)/' user/lib/{aux,judge,perfdata,counters,cpu,base}
	run -1 grep -rE '#include "(daemon|kmod)/' user/{cli,plugins}
}
