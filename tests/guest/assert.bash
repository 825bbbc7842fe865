# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Assertions that show both sides when they fail; for tests on the host and in guests.

# The seconds after which a wait gives up. Only a failing test waits that long, however busy the machine.
PATIENCE=300

fail() {
	printf '%s\n' "$@" >&2
	return 1
}

# equal GOT WANT
equal() {
	[ "$1" = "$2" ] || fail "got:  $1" "want: $2"
}

# contains TEXT PART
contains() {
	[[ $1 == *"$2"* ]] || fail "no '$2' in:" "$1"
}

# lacks TEXT PART
lacks() {
	[[ $1 != *"$2"* ]] || fail "unwanted '$2' in:" "$1"
}

# above NUMBER FLOOR
above() {
	[ "$1" -gt "$2" ] || fail "$1 is not above $2"
}

# eventually COMMAND...: retries until it succeeds. The last try shows its output.
eventually() {
	local deadline=$((SECONDS + PATIENCE))

	while ((SECONDS < deadline)); do
		! "$@" >/dev/null 2>&1 || return 0
		sleep 0.1
	done
	"$@" || fail "never happened: $*"
}
