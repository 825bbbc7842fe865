# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Loss is over by the time that it is counted, so those alerts have no "for". The series by program
# are born above zero, which increase() would miss, so their alerts go by the last-seen time.
# What is no loss, such as a wrap of a TRBE buffer, is not in tracevet_errors_total.
groups:
  - name: tracevet-loss
    rules:
      - alert: TracevetAuxLossRate
        expr: >-
          rate(tracevet_errors_total{domain="perf", name=~"aux_(truncated|partial|collision)"}[5m])
          / ignoring (domain, name) group_left rate(tracevet_aux_records_total[5m]) > 0.01
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of the trace records on {{ $labels.instance }}
            are {{ $labels.name }}.
          description: "Run 'tracevet errors --by program' there."

      # One truncation among many records can leave tracing off for good, so this goes by time.
      - alert: TracevetTracingOff
        expr: >-
          rate(tracevet_aux_off_seconds_total[5m])
          / (rate(tracevet_aux_off_seconds_total[5m]) + rate(tracevet_aux_on_seconds_total[5m])) > 0.01
        labels:
          severity: warning
        annotations:
          summary: >-
            Truncated traces on {{ $labels.instance }} were off for
            {{ $value | humanizePercentage }} of their time.
          description: "Run 'tracevet errors --by program' there."

      - alert: TracevetSamplesLost
        expr: increase(tracevet_errors_total{domain="perf", name=~"lost_.+|throttle"}[5m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "A recorder on {{ $labels.instance }} is losing samples ({{ $labels.name }})."
          description: "Run 'tracevet errors --by program' there."

      - alert: TracevetDecodeErrors
        expr: time() - tracevet_program_last_error_timestamp_seconds{domain=~"pt|ipt|itrace"} < 600
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.program }} on {{ $labels.instance }} met {{ $labels.name }} in a trace."
          description: "Run 'tracevet explain {{ $labels.domain }} {{ $labels.name }}'."

      - alert: TracevetCudaHostFault
        expr: time() - tracevet_program_last_error_timestamp_seconds{domain="cuda", blame="host"} < 600
        labels:
          severity: critical
        annotations:
          summary: "The GPU or driver of {{ $labels.instance }} gave {{ $labels.program }} {{ $labels.name }}."
          description: "Run 'tracevet explain cuda {{ $labels.name }}'."

  - name: tracevet-health
    rules:
      - alert: TracevetNotCounting
        expr: tracevet_up == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Neither the module nor BPF is counting on {{ $labels.instance }}."
          description: "tracevet_source_info has the reason."

      # A source that a host never had, such as "report" under BPF, is no news.
      - alert: TracevetSourceGone
        expr: >-
          tracevet_source_up == 0 and max_over_time(tracevet_source_up[6h]) == 1
          and ignoring (source) tracevet_up == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} no longer counts {{ $labels.source }}."
          description: "tracevet_source_info has the reason."

      # node_exporter goes on serving the file of a daemon that has ended.
      - alert: TracevetDaemonGone
        expr: >-
          max_over_time(tracevet_up[6h]) unless tracevet_up
          or time() - tracevet_read_timestamp_seconds > 300
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "There are no fresh counters from {{ $labels.instance }}."
          description: "See 'systemctl status tracevetd' there."

      - alert: TracevetCountsMissed
        expr: increase(tracevet_source_missed_total[15m]) > 0
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.source }} is undercounted on {{ $labels.instance }}."
          description: "Its hook missed calls. The module's hooks miss fewer than BPF's kprobes."
