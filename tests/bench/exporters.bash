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

	start_default_daemon --listen 0 "$@"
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

# ms_since PIDS BEFORE SCRAPES: milliseconds of CPU a scrape.
ms_since() {
	awk "BEGIN { print ($(cpu_us "$1") - $2) / 1000 / $3 }"
}

# cost PIDS PORT SCRAPES
cost() {
	local before

	before=$(cpu_us "$1")
	scrape "$2" "$3"
	ms_since "$1" "$before" "$3"
}

# compare INPUT SCRAPES
compare() {
	row "tracevetd, CPU a scrape" "$1" "$(cost "$ours" "$port" "$2")" ms \
		"$PEER" "$(cost "$peer" "$PEER_PORT" "$2")" 2
	row "tracevetd, resident memory" "$1" "$(rss_mib "$ours")" MiB "$PEER" "$(rss_mib "$peer")" 2
}

# compare_at_leisure INPUT COMMAND...: with the readings and files between scrapes, which the peer does
# not have. The command runs once in each period. Four periods hold one of the daemon's heartbeats.
compare_at_leisure() {
	local our_start their_start i periods=${PERIODS:-4}

	our_start=$(cpu_us "$ours") their_start=$(cpu_us "$peer")
	for ((i = 0; i < periods; i++)); do
		"${@:2}" >/dev/null
		sleep $((SCRAPE_PERIOD / 2))
		scrape "$port" 1
		sleep $((SCRAPE_PERIOD - SCRAPE_PERIOD / 2))
		scrape "$PEER_PORT" 1
	done
	row "tracevetd, all CPU in $SCRAPE_PERIOD s with one scrape" "$1" \
		"$(ms_since "$ours" "$our_start" "$periods")" ms \
		"$PEER" "$(ms_since "$peer" "$their_start" "$periods")" 2
}
