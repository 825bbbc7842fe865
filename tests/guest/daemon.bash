# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Drives tracevetd, in guests and on the host. Its files are in $DIR and its log in $DIR.log.

# The daemon logs a producer only after it has published its first reading.
logged() {
	contains "$(<"$DIR.log")" "$1"
}

# start_daemon [OPTION]...: returns once its files are there. A WRAPPER array may prefix the command.
start_daemon() {
	: >"$DIR.log"
	"${WRAPPER[@]}" tracevetd --dir "$DIR" --interval 0.1 "$@" >"$DIR.log" 2>&1 3>&- &
	echo $! >"$DIR.pid"
	eventually logged counting
}

refresh_daemon() {
	kill -HUP "$(<"$DIR.pid")"
}

# Returns its exit status.
stop_daemon() {
	local pid

	[ -s "$DIR.pid" ] || return 0
	pid=$(<"$DIR.pid")
	: >"$DIR.pid"
	kill "$pid" 2>/dev/null || :
	wait "$pid"
}

daemon_port() {
	[[ $(<"$DIR.log") =~ :([0-9]+)/metrics ]] && echo "${BASH_REMATCH[1]}"
}

# header KEY: from the first line of the daemon's errors file.
header() {
	local line

	read -r line <"$DIR/errors"
	[[ $line =~ \ $1=([^ ]*) ]] && echo "${BASH_REMATCH[1]}"
}

counts_with() {
	equal "$(header producer)" "$1"
}
