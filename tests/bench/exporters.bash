# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Measures tracevetd beside node_exporter with only its CPU collectors, on the host or in a guest.
# The caller defines row(), and scrape PORT COUNT.

PEER='node_exporter, CPU only'
PEER_PORT=19100
SCRAPE_PERIOD=15

start_peer() {
	"$1" --collector.disable-defaults --collector.cpu --collector.cpu.info \
		--web.disable-exporter-metrics --web.listen-address "127.0.0.1:$PEER_PORT" 2>/dev/null &
	peer=$!
	eventually scrape "$PEER_PORT" 1
}

# Sets port, and ours to both of the daemon's processes.
start_ours() {
	local pid

	start_daemon --interval 1 --listen 0 "$@"
	pid=$(<"$DIR.pid")
	port=$(daemon_port)
	ours="$pid $(<"/proc/$pid/task/$pid/children")"
}

# cpu_us PIDS: user and system time, in all threads.
cpu_us() {
	local pid

	for pid in $1; do cat "/proc/$pid"/task/*/schedstat; done | awk '{ ns += $1 } END { printf "%.0f", ns / 1000 }'
}

# rss_mib PIDS: pages that the processes share are counted in each.
rss_mib() {
	local pid

	for pid in $1; do cat "/proc/$pid/status"; done | awk '/^VmRSS/ { kib += $2 } END { print kib / 1024 }'
}

# cost PIDS PORT SCRAPES [PAUSE]: milliseconds of CPU a scrape.
cost() {
	local before i

	before=$(cpu_us "$1")
	if [ -n "${4-}" ]; then
		for ((i = 0; i < $3; i++)); do sleep "$4" && scrape "$2" 1; done
	else
		scrape "$2" "$3"
	fi
	awk "BEGIN { print ($(cpu_us "$1") - $before) / 1000 / $3 }"
}

# compare INPUT SCRAPES
compare() {
	row "tracevetd, CPU a scrape" "$1" "$(cost "$ours" "$port" "$2")" ms \
		"$PEER" "$(cost "$peer" "$PEER_PORT" "$2")" 2
	row "tracevetd, resident memory" "$1" "$(rss_mib "$ours")" MiB "$PEER" "$(rss_mib "$peer")" 2
}

# compare_at_leisure INPUT: with the readings and files between scrapes, which the peer does not have.
compare_at_leisure() {
	local theirs

	exec {theirs}< <(cost "$peer" "$PEER_PORT" 2 "$SCRAPE_PERIOD")
	row "tracevetd, all CPU in $SCRAPE_PERIOD s with one scrape" "$1" \
		"$(cost "$ours" "$port" 2 "$SCRAPE_PERIOD")" ms "$PEER" "$(cat <&"$theirs")" 2
}
