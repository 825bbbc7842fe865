#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What tracevetd does whether or not anything counts: its options, files and HTTP server.
load helpers
load guest/daemon

setup() {
	DIR=$BATS_TEST_TMPDIR/run
}

teardown() {
	[ -z "${clients-}" ] || kill "$clients" || :
	[ ! -s "$DIR.pid" ] || signal_daemon CONT || :
	stop_daemon || :
}

serve() {
	local pid

	start_daemon --producer module --listen 0 "$@"
	PORT=$(daemon_port)
	URL=http://127.0.0.1:$PORT
	pid=$(<"$DIR.pid")
	SERVER=$(xargs <"/proc/$pid/task/$pid/children")
}

fetch() {
	curl --silent --noproxy '*' --max-time "$PATIENCE" "$@"
}

status_of() {
	fetch --output /dev/null --write-out '%{http_code}' "$@" || :
}

# field PID NAME: from /proc/PID/status.
field() {
	awk -v name="$2:" '$1 == name { print $2 }' "/proc/$1/status"
}

@test "tracevetd refuses bad options and names them" {
	run -0 tracevetd --version
	equal "$output" "tracevetd $(tracevet --version | cut -d ' ' -f 2)"
	run -0 tracevetd --help
	contains "$output" "Usage: tracevetd"
	for args in --frob -x extra --dir '--interval 0' '--interval nan' '--producer both' \
		'--listen 65536' '--listen 127.0.0.1' '--listen 127.0.0.1:' '--listen ::1:80'; do
		# shellcheck disable=SC2086
		run -2 timeout "$PATIENCE" tracevetd --dir "$DIR" $args
		contains "$output" "'${args##* }'"
	done
	run -2 tracevetd --dir "$DIR/a/b"
	contains "$output" "$DIR/a/b: No such file"
}

@test "the files are world-readable, say why nothing counts, and come back if removed" {
	[ ! -d /sys/module/tracevet ] || skip "the module is loaded"
	umask 077
	# It must not write while its directory is being removed.
	start_daemon --producer module --interval 60
	equal "$(cd "$DIR" && stat -c %n=%a . -- * | xargs)" \
		".=755 cgroups=644 cpus=644 errors=644 pmus=644 programs=644 recorders=644 sources=644 tracevet.prom=644 users=644"
	promtool check metrics <"$DIR/tracevet.prom"
	contains "$(<"$DIR/tracevet.prom")" $'\ntracevet_up 0\n'
	lacks "$(<"$DIR/tracevet.prom")" errors_total
	run -2 tracevet errors --from "$DIR"
	contains "$output" "module is not loaded"
	equal "$(tracevet cpu --from "$DIR" --json | jq -c '.core_types | map(.id, .count)')" \
		"$(tracevet cpu --json | jq -c '.core_types | map(.id, .count)')"
	# Its only socket is the one for jobs.
	socket=$(find "/proc/$(<"$DIR.pid")/fd" -lname 'socket:*' -printf %l)
	grep -F " ${socket//[^0-9]/} " /proc/net/unix | grep '/\.jobs$'

	rm -r "$DIR"
	refresh_daemon
	eventually test -s "$DIR/cpus"
	eventually ask
	stop_daemon
}

@test "where this host has no tracing PMU, the metrics give doctor's cause" {
	local cause

	cause=$(tracevet doctor --json | jq -r '.checks[] | select(.name == "intel_pt").cause_id // empty')
	[ -n "$cause" ] || skip "this host has Intel PT, or is no x86"
	start_daemon --producer module
	equal "$(grep -E '^tracevet_(pmu_|can_trace)' "$DIR/tracevet.prom")" \
		"tracevet_can_trace{pmu=\"intel_pt\",cause_id=\"$cause\"} 0"
}

@test "a try at BPF leaves the daemon little memory, whether or not it succeeds" {
	start_daemon --producer bpf
	above 2048 "$(field "$(<"$DIR.pid")" RssAnon)"
}

ask() {
	ask_daemon "$DIR" "$PATIENCE"
}

# gets_new_files: a request has every file replaced. The links keep their inodes from being used again.
gets_new_files() {
	local name old

	old=$(mktemp -d -p "$BATS_TEST_TMPDIR")
	# A file cannot be linked to in the moment that it is replaced.
	eventually ln -f "$DIR"/{errors,programs,sources} "$old" && ask || return
	for name in errors programs sources; do
		[ ! "$DIR/$name" -ef "$old/$name" ] || fail "$name is the old file" || return
	done
}

is_stopped() {
	equal "$(field "$(<"$DIR.pid")" State)" T
}

# holds_ticket PID
holds_ticket() {
	contains "$(readlink "/proc/$1"/fd/*)" "$DIR/.ticket"
}

@test "each request has all the files replaced, whatever the interval" {
	umask 077
	start_daemon --producer module --interval 60
	equal "$(stat -c %a "$DIR/.ticket")" 644
	for _ in {1..5}; do gets_new_files; done
}

@test "requests to a stopped daemon time out, or share one answer when it goes on" {
	local pid pids=()

	start_daemon --producer module --interval 60
	signal_daemon STOP
	eventually is_stopped
	run -2 ask_daemon "$DIR" 1
	contains "$output" "no fresh reading in 1 s: is it stopped?"

	for _ in {1..20}; do
		ask_daemon "$DIR" "$PATIENCE" 3>&- &
		pids+=($!)
		eventually holds_ticket $!
	done
	signal_daemon CONT
	for pid in "${pids[@]}"; do wait "$pid"; done
}

@test "a request fails if the daemon dies or has ended, and works once another starts" {
	local reader status=0

	run -2 ask
	contains "$output" "no tracevetd offers fresh readings"
	start_daemon --producer module --interval 60
	signal_daemon STOP
	eventually is_stopped
	ask_daemon "$DIR" "$PATIENCE" 2>"$DIR.said" 3>&- &
	reader=$!
	eventually holds_ticket "$reader"
	kill_daemon
	wait "$reader" || status=$?
	equal "$status" 2
	contains "$(<"$DIR.said")" "tracevetd is not running"

	start_daemon --producer module --interval 60
	gets_new_files
	stop_daemon
	run -2 ask
	contains "$output" "tracevetd is not running"
}

# A directory under a draft's name keeps that file from being written.
@test "a request fails while the files or the next ticket cannot be written" {
	start_daemon --producer module --interval 60
	mkdir "$DIR/.sources.new"
	run -2 ask
	contains "$output" "failed to put a fresh reading in $DIR: see its log"
	logged "$DIR/sources: Is a directory"
	rmdir "$DIR/.sources.new"
	gets_new_files

	mkdir "$DIR/..ticket.new"
	gets_new_files
	run -2 ask
	contains "$output" "no tracevetd offers fresh readings"
	equal "$(grep -c "cannot offer fresh readings: $DIR/.ticket" "$DIR.log")" 1
	rmdir "$DIR/..ticket.new"
	refresh_daemon
	eventually gets_new_files
}

@test "a flood of requests starves nobody, and gets a small part of a core" {
	local pid fds cpu_before cpu_after start held

	start_daemon --producer module --interval 60
	pid=$(<"$DIR.pid")
	fds=("/proc/$pid"/fd/*)
	read -r cpu_before _ <"/proc/$pid/schedstat"
	start=${EPOCHREALTIME/[.,]/}
	bash -c 'while :; do : <"$0"; done' "$DIR/.ticket" 3>&- &
	clients=$!
	for _ in {1..50}; do
		# This reader never looks at its answer, and locks what it can.
		exec {held}<"$DIR/.ticket"
		flock --nonblock "$held" || :
		gets_new_files
	done
	read -r cpu_after _ <"/proc/$pid/schedstat"
	above $(((${EPOCHREALTIME/[.,]/} - start) / 4)) $(((cpu_after - cpu_before) / 1000))
	kill "$clients"
	eventually has_descriptors "$pid" "${#fds[@]}"
}

# has_descriptors PID COUNT
has_descriptors() {
	local fds=("/proc/$1"/fd/*)

	equal "${#fds[@]}" "$2"
}

@test "a link left in the directory is not followed" {
	mkdir "$DIR"
	echo precious >"$DIR.victim"
	ln -s "$DIR.victim" "$DIR/.errors.new"
	ln -s "$DIR.victim" "$DIR/sources"
	start_daemon --producer module
	equal "$(<"$DIR.victim")" precious
	contains "$(<"$DIR/errors")" tracevet=errors
}

@test "a second daemon gets neither the directory nor the port" {
	serve
	run -2 timeout "$PATIENCE" tracevetd --dir "$DIR"
	contains "$output" "another tracevetd"
	run -2 timeout "$PATIENCE" tracevetd --dir "$DIR.2" --listen "$PORT"
	contains "$output" "Address already in use"
}

@test "a bare port is on loopback, and /metrics is the file" {
	serve --interval 60
	logged "http://127.0.0.1:$PORT/metrics"
	equal "$(fetch "$URL/metrics")" "$(<"$DIR/tracevet.prom")"
	contains "$(fetch --head "$URL/metrics")" "text/plain; version=0.0.4"
	equal "$(status_of "$URL/")" 404
	equal "$(status_of --path-as-is "$URL/../errors")" 404
	equal "$(status_of --data x "$URL/metrics")" 405
}

@test "the server never gets a text that is half written" {
	unit board
}

@test "the server has no privilege and none of the daemon's files, and ends with it" {
	serve
	# The daemon does not wait for its server, which has dropped its privileges once it answers.
	equal "$(status_of "$URL/metrics")" 200
	above "$(field "$SERVER" Uid)" 0
	equal "$(field "$SERVER" CapPrm)$(field "$SERVER" CapEff)" "$(printf %032d 0)"
	equal "$(field "$SERVER" NoNewPrivs)" 1
	lacks "$(readlink "/proc/$SERVER"/fd/* || :)" "$DIR/"
	kill -KILL "$(<"$DIR.pid")"
	eventually bash -c "! : </dev/tcp/127.0.0.1/$PORT"
}

@test "the daemon exits 2 if its server dies" {
	local status=0

	serve
	kill -KILL "$SERVER"
	eventually logged "the HTTP server has ended"
	stop_daemon || status=$?
	equal "$status" 2
}

# Beside more half-sent requests than the server has places. They go on a byte at a time, so that none
# is dropped as idle, however long the fetch takes.
fetch_past_slow_clients() {
	local fd fds=()

	trap '' PIPE
	for _ in {1..600}; do
		exec {fd}<>"/dev/tcp/127.0.0.1/$PORT" && printf 'GET /metrics HTTP/1.1\r\nA: ' >&"$fd" || return
		fds+=("$fd")
	done
	fetch "$@" &
	while sleep 0.5 && kill -0 $! 2>/dev/null; do
		for fd in "${fds[@]}"; do printf x >&"$fd"; done 2>/dev/null
	done
	wait $!
}

@test "oversized, malformed and slow requests neither stall nor grow the server" {
	serve
	equal "$(status_of "$URL/metrics")" 200
	before=$(field "$SERVER" RssAnon)
	long=$(printf %20000d 0)
	equal "$(status_of --header "Long: $long" "$URL/metrics")" 431
	lacks "$(status_of "$URL/metrics?$long")" 200
	lacks "$(head -c 1M /dev/zero | status_of --request GET --data-binary @- "$URL/metrics")" 200
	printf '\0\377 rubbish\r\n\r\n' >"/dev/tcp/127.0.0.1/$PORT"

	run -0 fetch_past_slow_clients --fail "$URL/metrics"
	contains "$output" tracevet_up
	above $((before + 3072)) "$(field "$SERVER" RssAnon)"
}

more_came_than_places() {
	above "$(grep -cx 1 "$DIR.connects")" 256
}

@test "more busy keep-alive clients than places do not keep a scrape out" {
	serve
	curl --no-progress-meter --noproxy '*' --parallel --parallel-immediate --parallel-max 300 \
		--write-out '%{stderr}%{num_connects}\n' "$URL/metrics?[1-1000000000]" \
		>/dev/null 2>"$DIR.connects" 3>&- &
	clients=$!
	eventually more_came_than_places
	equal "$(status_of "$URL/metrics")" 200
	kill -0 "$clients"
}

@test "memory is flat over 5,000 scrapes" {
	serve
	fetch --fail "$URL/metrics?[1-100]" >/dev/null
	before=$(field "$SERVER" RssAnon)
	equal "$(fetch --fail "$URL/metrics?[1-4000]" | grep -c '^tracevet_up')" 4000
	equal "$(fetch --fail --http1.0 "$URL/metrics?[1-1000]" | grep -c '^tracevet_up')" 1000
	above $((before + 64)) "$(field "$SERVER" RssAnon)"
}
