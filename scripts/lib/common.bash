# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Sourced by the scripts.
# shellcheck disable=SC2034
set -euo pipefail
shopt -s inherit_errexit

ROOT=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd -P)
CACHE=${TRACEVET_CACHE:-${XDG_CACHE_HOME:-${HOME:-/var/tmp}/.cache}/tracevet}
PATH=$PATH:/usr/sbin:/sbin

say() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
	say "$@"
	exit "${DIE_STATUS:-2}"
}

# Prints the comment at the top of the running script.
usage() {
	sed -n '3,/^[^#]/s/^# \?//p' "$0"
}

# locked FILE COMMAND...
locked() {
	mkdir -p "${1%/*}"
	(
		flock 9
		"${@:2}"
	) 9>"$1"
}

fill_once() {
	[ ! -d "$1" ] || return 0
	rm -rf "$1.new"
	mkdir "$1.new"
	"$2" "$1.new" "${@:3}"
	mv "$1.new" "$1"
}

# cached DIR FUNCTION ARG...: unless DIR exists, has FUNCTION fill a new directory, its first
# argument, which then becomes DIR. An interrupted run leaves no half of one.
cached() {
	[ -d "$1" ] || locked "$1.lock" fill_once "$@"
}

# on_all_cores FUNCTION ITEM...: calls it for each item, one a core at a time. Fails if any call does.
on_all_cores() {
	local cores item pid pids=() status=0

	cores=$(nproc)
	for item in "${@:2}"; do
		[ "$(jobs -rp | wc -l)" -lt "$cores" ] || wait -n || :
		"$1" "$item" &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid" || status=1
	done
	return "$status"
}

# A make of its own, whatever make is running this script.
fresh_make() {
	env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL make -s --no-print-directory -j"$(nproc)" "$@"
}
