# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Runs in a guest of its own, since lockdown cannot be lifted. The modules go in before it begins.
load ../guest/guest
load ../guest/daemon
load ../guest/answers

DIR=/run/tracevet
API=http://127.0.0.1:9090/api/v1

setup_file() {
	load_module
	load_lossy_pmu
	echo integrity >/sys/kernel/security/lockdown

	# Prometheus starts slowly, and can do so during the first test.
	cat >prometheus.yml <<-EOF
		global: {scrape_interval: 1s, evaluation_interval: 1s}
		rule_files: [alerts.yml]
		scrape_configs: [{job_name: tracevet, static_configs: [{targets: ['127.0.0.1:9477']}]}]
	EOF
	./prometheus --config.file prometheus.yml --storage.tsdb.path /tmp/tsdb \
		--web.listen-address 127.0.0.1:9090 >/tmp/prometheus.log 2>&1 3>&- &
	echo $! >/tmp/prometheus.pid
}

teardown_file() {
	kill "$(</tmp/prometheus.pid)"
}

# The daemon has only the capabilities that its unit grants.
setup() {
	local granted

	granted=$(sed -n '/^CapabilityBoundingSet=/ { s/.*=//; s/ *CAP_/,+/g; p }' tracevetd.service)
	# shellcheck disable=SC2034 # for start_daemon
	WRAPPER=(setpriv --no-new-privs --bounding-set "-all${granted,,}")
}

teardown() {
	stop_daemon
}

# query PROMQL: the list of results.
query() {
	wget -qO - --post-data "query=$1" "$API/query" | jq -ce .data.result
}

answers() {
	[[ $(query "${1//+/%2B}") == *'"value"'* ]] || fail "no data for: $1"
}

# Sets $alerts to their names. A scrape that timed out leaves one pending until the next scrape.
read_alerts() {
	alerts=$(query ALERTS | jq -er 'map(.metric.alertname) | unique | join(" ")') &&
		lacks "$alerts" TracevetDaemonGone
}

@test "the recorder, the module and BPF give one answer" {
	start_daemon --producer bpf
	three_answers_agree
}

@test "Prometheus scrapes the daemon, fires alerts on loss and answers the whole dashboard" {
	start_daemon --listen 9477
	eventually answers 'count_over_time(tracevet_up[1m]) > 2'
	eventually read_alerts
	equal "$alerts" ""

	lose ring
	lose aux
	record stall 'sleep 1' :
	lose open
	tracevet report ipt pte_bad_opc
	tracevet report cuda cudaErrorECCUncorrectable
	eventually answers 'count(count by (alertname) (ALERTS{alertstate="firing"})) == 5'
	eventually read_alerts
	equal "$alerts" "TracevetAuxLossRate TracevetCudaHostFault TracevetDecodeErrors TracevetSamplesLost TracevetTracingOff"
	eventually answers "tracevet_errors_total{name=\"lost_records\"} == $(total lost_records)"

	# What Grafana would put in for its variables.
	mapfile -t queries < <(jq -r '.panels[].targets[].expr' tracevet.json |
		sed 's/$instance/.*/g; s/$__range_s/300/g; s/$__range/5m/g; s/$__rate_interval/5m/g')
	above "${#queries[@]}" 10
	for expr in "${queries[@]}"; do
		eventually answers "$expr"
	done
}

@test "where the module is refused, the daemon counts with BPF" {
	rmmod tracevet
	run ! load_module
	start_daemon
	counts_with bpf
	seen=$(lose ring)
	stop_daemon
	equal "lost_records=$(total lost_records "$DIR/errors")" "$seen"
}
