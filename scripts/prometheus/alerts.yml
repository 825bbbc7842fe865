# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Loss is over by the time that it is counted, so most of those alerts have no "for". The series by
# program are born above zero, which increase() would miss, so their alerts go by the last-seen time.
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

      # One truncation among many records can leave tracing off for good, so this goes by time. A long
      # trace, or other traces, can make that a small share of the time too. But a recorder resumes
      # within milliseconds or not at all, so the second part goes by the time off for each truncation.
      - alert: TracevetTracingOff
        expr: >-
          rate(tracevet_aux_off_seconds_total[5m])
          / (rate(tracevet_aux_off_seconds_total[5m]) + rate(tracevet_aux_on_seconds_total[5m])) > 0.01
          or sum without (domain, name)
          (increase(tracevet_errors_total{domain="perf", name="aux_truncated"}[5m])) > 0
          unless increase(tracevet_aux_off_seconds_total[5m]) / ignoring (domain, name)
          increase(tracevet_errors_total{domain="perf", name="aux_truncated"}[5m]) <= 0.25
        labels:
          severity: warning
        annotations:
          summary: "Tracing on {{ $labels.instance }} stayed off after a truncation."
          description: "Run 'tracevet errors --by program' there."

      - alert: TracevetSamplesLost
        expr: increase(tracevet_errors_total{domain="perf", name=~"lost_.+"}[5m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "A recorder on {{ $labels.instance }} is losing samples ({{ $labels.name }})."
          description: "Run 'tracevet errors --by program' there."

      # A throttle costs at most one tick. The "for" is longer than the range, so no one burst fires.
      - alert: TracevetThrottled
        expr: increase(tracevet_errors_total{domain="perf", name="throttle"}[5m]) > 10
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The kernel of {{ $labels.instance }} keeps throttling a recorder."
          description: "Run 'tracevet errors --by program' there."

      - alert: TracevetRingBufferLoss
        expr: >-
          increase(tracevet_errors_total{domain=~"ftrace|bpf", name=~"overrun|dropped|ringbuf_drops"}[5m])
          > 0
        labels:
          severity: warning
        annotations:
          summary: >-
            A ring buffer on {{ $labels.instance }} is losing events
            ({{ $labels.domain }} {{ $labels.name }}).
          description: "Run 'tracevet errors' there."

      - alert: TracevetDecodeErrors
        expr: time() - tracevet_program_last_error_timestamp_seconds{domain=~"pt|ipt|itrace"} < 600
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.program }} on {{ $labels.instance }} met {{ $labels.name }} in a trace."
          description: "Run 'tracevet explain {{ $labels.domain }} {{ $labels.name }}'."

      # Only failing hardware is worth waking anybody for.
      - alert: TracevetCudaHostFault
        expr: >-
          time() - tracevet_program_last_error_timestamp_seconds{domain="cuda",
          name=~"cudaError(ECCUncorrectable|NvlinkUncorrectable|Contained)"} < 600
        labels:
          severity: critical
        annotations:
          summary: "The GPU or driver of {{ $labels.instance }} gave {{ $labels.program }} {{ $labels.name }}."
          description: "Run 'tracevet explain cuda {{ $labels.name }}'."

      # Any program that looks for a GPU in a container without one gets one of the last three.
      - alert: TracevetCudaSetup
        expr: >-
          time() - tracevet_program_last_error_timestamp_seconds{domain="cuda", blame="host",
          name!~"cudaError(ECCUncorrectable|NvlinkUncorrectable|Contained)",
          name!~"cudaError(NoDevice|InsufficientDriver|StubLibrary)"} < 600
        labels:
          severity: warning
        annotations:
          summary: "The CUDA set-up of {{ $labels.instance }} gave {{ $labels.program }} {{ $labels.name }}."
          description: "Run 'tracevet explain cuda {{ $labels.name }}'."

  - name: tracevet-health
    rules:
      # One PMU that traces is enough, and a host that never traced is no news.
      - alert: TracevetCannotTrace
        expr: >-
          tracevet_can_trace == 0
          unless ignoring (pmu, cause_id) (tracevet_can_trace == 1 or tracevet_pmu_untried)
          and ignoring (pmu, cause_id) max_over_time(tracevet_can_trace[1d]) == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} can no longer trace ({{ $labels.pmu }}: {{ $labels.cause_id }})."
          description: "Run 'sudo tracevet doctor' there."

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

      # A host is retired when its "up" has gone too. One that is listed but does not answer may be
      # retired as well, so it fires for only half an hour. The last part is for node_exporter, which
      # goes on serving the file of a daemon that has ended.
      - alert: TracevetDaemonGone
        expr: >-
          (max_over_time(tracevet_up[6h]) and on (job, instance) up == 1
          or max_over_time(tracevet_up[30m]) unless on (job, instance) (max_over_time(up[1h]) unless up))
          unless tracevet_up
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
