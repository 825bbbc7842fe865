# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Drives tracevetd, in guests and on the host. Its files are in $DIR and its log in $DIR.log.

# The daemon logs a producer only after it has published its first reading.
logged() {
	contains "$(<"$DIR.log")" "$1"
}

# start_default_daemon [OPTION]...: returns once its files are there. A WRAPPER array may prefix the
# command.
start_default_daemon() {
	: >"$DIR.log"
	"${WRAPPER[@]}" tracevetd --dir "$DIR" "$@" >"$DIR.log" 2>&1 3>&- &
	echo $! >"$DIR.pid"
	eventually logged counting
}

start_daemon() {
	start_default_daemon --interval 0.1 "$@"
}

# signal_daemon SIGNAL
signal_daemon() {
	kill -s "$1" "$(<"$DIR.pid")"
}

refresh_daemon() {
	signal_daemon HUP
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

# check_job COMMAND...: the documented recipe, through the daemon. Prints the status of the check.
check_job() {
	local status=0

	as_nobody tracevet errors --save >"$DIR.before" && "$@" >/dev/null || return
	as_nobody tracevet errors --since "$DIR.before" --check >&2 || status=$?
	echo "$status"
}

# judges_jobs TRIES: each lossy job fails, and the innocent one after it passes.
judges_jobs() {
	local try

	for ((try = 1; try <= $1; try++)); do
		equal "try $try: $(check_job lose ring) $(check_job true)" "try $try: 1 0" || return
	done
}

# kill_daemon: returns once it is dead.
kill_daemon() {
	signal_daemon KILL && ! stop_daemon
}
