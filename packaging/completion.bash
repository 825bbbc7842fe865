# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Completion for tracevet and tracevetd. Commands and options come from --help.

_tracevet() {
	local word=${COMP_WORDS[COMP_CWORD]} help=("$1") words=''

	[ "$COMP_CWORD" -lt 2 ] || [[ ${COMP_WORDS[1]} == -* ]] || help+=("${COMP_WORDS[1]}")
	if [[ $word == -* ]]; then
		words=$("${help[@]}" --help 2>/dev/null | sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p')
	elif [ "$COMP_CWORD" = 1 ]; then
		words=$("$1" --help | sed -nE '/^Commands:/,/^$/s/^  ([a-z]+) .*/\1/p')
	elif [ "$COMP_CWORD" = 2 ] && [ "$3" = explain ]; then
		words='perf ftrace open pt ipt itrace cuda midr x86 pvr apple packet regs'
	elif [ "$COMP_CWORD" = 2 ] && [ "$3" = report ]; then
		words='pt ipt itrace cuda'
	elif [ "$3" = --by ]; then
		words=program
	elif [ "$3" = -- ] && [ "${COMP_WORDS[1]}" = run ]; then
		words=$(compgen -c -- "$word")
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _tracevet tracevet tracevetd
