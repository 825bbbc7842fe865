# SPDX-License-Identifier: GPL-2.0-only OR MIT
# promtool test rules alerts_test.yml
rule_files:
  - alerts.yml

tests:
  - name: AUX loss is a share of the records
    interval: 1m
    input_series:
      - {series: 'tracevet_aux_records_total{instance="lossy"}', values: 0+1000x10}
      - {series: 'tracevet_errors_total{instance="lossy", domain="perf", name="aux_truncated"}', values: 0+50x10}
      - {series: 'tracevet_errors_total{instance="lossy", domain="perf", name="aux_partial"}', values: 0+5x10}
      - {series: 'tracevet_aux_records_total{instance="idle"}', values: 70+0x10}
      - {series: 'tracevet_errors_total{instance="idle", domain="perf", name="aux_truncated"}', values: 60+0x10}
    alert_rule_test:
      - eval_time: 10m
        alertname: TracevetAuxLossRate
        exp_alerts:
          - exp_labels: {instance: lossy, domain: perf, name: aux_truncated, severity: warning}
            exp_annotations:
              summary: 5% of the trace records on lossy are aux_truncated.
              description: Run 'tracevet errors --by program' there.

  - name: time off is a share of the time, and fires for as long as tracing stays off
    interval: 1m
    input_series:
      - {series: 'tracevet_aux_off_seconds_total{instance="stuck"}', values: 0+60x30}
      - {series: 'tracevet_aux_on_seconds_total{instance="stuck"}', values: 2+0x30}
      - {series: 'tracevet_aux_off_seconds_total{instance="mended"}', values: 0+15x10 150+0x19}
      - {series: 'tracevet_aux_on_seconds_total{instance="mended"}', values: 0+45x10 510+60x19}
      - {series: 'tracevet_aux_off_seconds_total{instance="brief"}', values: 0+0.3x30}
      - {series: 'tracevet_aux_on_seconds_total{instance="brief"}', values: 0+59.7x30}
      - {series: 'tracevet_aux_off_seconds_total{instance="idle"}', values: 9+0x30}
      - {series: 'tracevet_aux_on_seconds_total{instance="idle"}', values: 1+0x30}
    alert_rule_test:
      - eval_time: 10m
        alertname: TracevetTracingOff
        exp_alerts:
          - &stuck
            exp_labels: {instance: stuck, severity: warning}
            exp_annotations:
              summary: Truncated traces on stuck were off for 100% of their time.
              description: Run 'tracevet errors --by program' there.
          - exp_labels: {instance: mended, severity: warning}
            exp_annotations:
              summary: Truncated traces on mended were off for 25% of their time.
              description: Run 'tracevet errors --by program' there.
      - {eval_time: 30m, alertname: TracevetTracingOff, exp_alerts: [*stuck]}

  - name: one lost record fires and clears; a new epoch and failed opens do not fire
    interval: 1m
    input_series:
      - {series: 'tracevet_errors_total{instance="a", domain="perf", name="lost_records"}', values: 0 0 1+0x20}
      - {series: 'tracevet_errors_total{instance="b", domain="perf", name="lost_records"}', values: 9 9 0+0x20}
      - {series: 'tracevet_errors_total{instance="b", domain="open", name="ENOENT"}', values: 0+4x22}
    alert_rule_test:
      - eval_time: 3m
        alertname: TracevetSamplesLost
        exp_alerts:
          - exp_labels: {instance: a, domain: perf, name: lost_records, severity: warning}
            exp_annotations:
              summary: A recorder on a is losing samples (lost_records).
              description: Run 'tracevet errors --by program' there.
      - {eval_time: 10m, alertname: TracevetSamplesLost}

  - name: the first decode error of a program fires
    interval: 1m
    input_series:
      - series: 'tracevet_program_last_error_timestamp_seconds{instance="a", domain="ipt", name="pte_bad_opc", program="gdb"}'
        values: _ _ 100+0x20
    alert_rule_test:
      - eval_time: 2m
        alertname: TracevetDecodeErrors
        exp_alerts:
          - exp_labels: {instance: a, domain: ipt, name: pte_bad_opc, program: gdb, severity: warning}
            exp_annotations:
              summary: gdb on a met pte_bad_opc in a trace.
              description: Run 'tracevet explain ipt pte_bad_opc'.
      - {eval_time: 15m, alertname: TracevetDecodeErrors}

  - name: CUDA faults of the host fire, and those of the application do not
    interval: 1m
    input_series:
      - series: 'tracevet_program_last_error_timestamp_seconds{instance="a", domain="cuda", name="cudaErrorECCUncorrectable", program="train", blame="host"}'
        values: 30+0x20
      - series: 'tracevet_program_last_error_timestamp_seconds{instance="a", domain="cuda", name="cudaErrorInvalidValue", program="train", blame="application"}'
        values: 30+0x20
    alert_rule_test:
      - eval_time: 1m
        alertname: TracevetCudaHostFault
        exp_alerts:
          - exp_labels: {instance: a, domain: cuda, name: cudaErrorECCUncorrectable, program: train, blame: host, severity: critical}
            exp_annotations:
              summary: The GPU or driver of a gave train cudaErrorECCUncorrectable.
              description: Run 'tracevet explain cuda cudaErrorECCUncorrectable'.

  - name: a source that goes fires; one that never was, a reload and a silent host do not
    interval: 1m
    input_series:
      - {series: 'tracevet_up{instance="a"}', values: 1+0x20}
      - {series: 'tracevet_source_up{instance="a", source="report"}', values: 1 1 0+0x18}
      - {series: 'tracevet_source_up{instance="a", source="throttle"}', values: 0+0x20}
      - {series: 'tracevet_source_up{instance="a", source="aux"}', values: 1+0x8 0 0 1+0x8}
      - {series: 'tracevet_up{instance="silent"}', values: 1 1 0+0x18}
      - {series: 'tracevet_source_up{instance="silent", source="aux"}', values: 1 1 0+0x18}
    alert_rule_test:
      - eval_time: 10m
        alertname: TracevetSourceGone
        exp_alerts:
          - exp_labels: {instance: a, source: report, severity: warning}
            exp_annotations:
              summary: a no longer counts report.
              description: tracevet_source_info has the reason.
      - eval_time: 10m
        alertname: TracevetNotCounting
        exp_alerts:
          - exp_labels: {instance: silent, severity: warning}
            exp_annotations:
              summary: Neither the module nor BPF is counting on silent.
              description: tracevet_source_info has the reason.

  - name: a daemon that has ended fires, whether it was scraped or left a file
    interval: 1m
    input_series:
      - {series: 'tracevet_up{instance="well"}', values: 1+0x20}
      - {series: 'tracevet_read_timestamp_seconds{instance="well"}', values: 0+60x20}
      - {series: 'tracevet_up{instance="scraped"}', values: 1 1 stale}
      - {series: 'tracevet_up{instance="file"}', values: 1+0x20}
      - {series: 'tracevet_read_timestamp_seconds{instance="file"}', values: 60+0x20}
    alert_rule_test:
      - eval_time: 15m
        alertname: TracevetDaemonGone
        exp_alerts:
          - exp_labels: {instance: scraped, severity: warning}
            exp_annotations:
              summary: There are no fresh counters from scraped.
              description: See 'systemctl status tracevetd' there.
          - exp_labels: {instance: file, severity: warning}
            exp_annotations:
              summary: There are no fresh counters from file.
              description: See 'systemctl status tracevetd' there.

  - name: missed calls fire
    interval: 1m
    input_series:
      - {series: 'tracevet_source_missed_total{instance="a", source="aux"}', values: 0 0 7 7}
      - {series: 'tracevet_source_missed_total{instance="a", source="open"}', values: 3 3 3 3}
    alert_rule_test:
      - eval_time: 3m
        alertname: TracevetCountsMissed
        exp_alerts:
          - exp_labels: {instance: a, source: aux, severity: info}
            exp_annotations:
              summary: aux is undercounted on a.
              description: Its hook missed calls. The module's hooks miss fewer than BPF's kprobes.
