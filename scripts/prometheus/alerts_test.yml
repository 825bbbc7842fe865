# SPDX-License-Identifier: GPL-2.0-only OR MIT
# promtool test rules alerts_test.yml
#
# Each alert has a case that must fire, and one with "exp_alerts: []" that must not.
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
              summary: Tracing on stuck stayed off after a truncation.
              description: Run 'tracevet errors --by program' there.
          - exp_labels: {instance: mended, severity: warning}
            exp_annotations:
              summary: Tracing on mended stayed off after a truncation.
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
      - {eval_time: 10m, alertname: TracevetSamplesLost, exp_alerts: []}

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
      - {eval_time: 15m, alertname: TracevetDecodeErrors, exp_alerts: []}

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

  - name: one truncation that ends a long trace fires, as does one whose time off is not measured
    interval: 1m
    input_series:
      - {series: 'tracevet_aux_records_total{instance="ended"}', values: 0+1000x20}
      - {series: 'tracevet_errors_total{instance="ended", domain="perf", name="aux_truncated"}', values: 0 0 0 1+0x17}
      - {series: 'tracevet_aux_off_seconds_total{instance="ended"}', values: 0 0 0 2+0x17}
      - {series: 'tracevet_aux_on_seconds_total{instance="ended"}', values: 0 0 0 3600+0x17}
      - {series: 'tracevet_aux_records_total{instance="unmeasured"}', values: 0+1000x20}
      - {series: 'tracevet_errors_total{instance="unmeasured", domain="perf", name="aux_truncated"}', values: 0 0 0 1+0x17}
    alert_rule_test:
      - eval_time: 5m
        alertname: TracevetTracingOff
        exp_alerts:
          - exp_labels: {instance: ended, severity: warning}
            exp_annotations:
              summary: Tracing on ended stayed off after a truncation.
              description: Run 'tracevet errors --by program' there.
          - exp_labels: {instance: unmeasured, severity: warning}
            exp_annotations:
              summary: Tracing on unmeasured stayed off after a truncation.
              description: Run 'tracevet errors --by program' there.
      - {eval_time: 10m, alertname: TracevetTracingOff, exp_alerts: []}

  - name: truncations after which tracing resumes at once do not fire
    interval: 1m
    input_series:
      - {series: 'tracevet_aux_records_total{instance="a"}', values: 0+1000x10}
      - {series: 'tracevet_errors_total{instance="a", domain="perf", name="aux_truncated"}', values: 0+2x10}
      - {series: 'tracevet_aux_off_seconds_total{instance="a"}', values: 0+0.01x10}
      - {series: 'tracevet_aux_on_seconds_total{instance="a"}', values: 0+60x10}
    alert_rule_test:
      - {eval_time: 10m, alertname: TracevetTracingOff, exp_alerts: []}
      - {eval_time: 10m, alertname: TracevetAuxLossRate, exp_alerts: []}

  - name: one throttle does not fire, nor does one burst of them
    interval: 1m
    input_series:
      - {series: 'tracevet_errors_total{instance="one", domain="perf", name="throttle"}', values: 0 0 1+0x20}
      - {series: 'tracevet_errors_total{instance="burst", domain="perf", name="throttle"}', values: 0 0 5000+0x20}
    alert_rule_test:
      - {eval_time: 3m, alertname: TracevetSamplesLost, exp_alerts: []}
      - {eval_time: 3m, alertname: TracevetThrottled, exp_alerts: []}
      - {eval_time: 13m, alertname: TracevetThrottled, exp_alerts: []}

  - name: throttling that goes on fires
    interval: 1m
    input_series:
      - {series: 'tracevet_errors_total{instance="a", domain="perf", name="throttle"}', values: 0+60x20}
    alert_rule_test:
      - eval_time: 15m
        alertname: TracevetThrottled
        exp_alerts:
          - exp_labels: {instance: a, domain: perf, name: throttle, severity: warning}
            exp_annotations:
              summary: The kernel of a keeps throttling a recorder.
              description: Run 'tracevet errors --by program' there.

  - name: loss in ftrace's and BPF's ring buffers fires, and old loss does not
    interval: 1m
    input_series:
      - {series: 'tracevet_errors_total{instance="a", domain="ftrace", name="overrun"}', values: 0 0 40+0x10}
      - {series: 'tracevet_errors_total{instance="a", domain="ftrace", name="dropped"}', values: 0 0 40+0x10}
      - {series: 'tracevet_errors_total{instance="a", domain="bpf", name="ringbuf_drops"}', values: 0 0 40+0x10}
      - {series: 'tracevet_errors_total{instance="old", domain="ftrace", name="overrun"}', values: 900+0x12}
    alert_rule_test:
      - eval_time: 3m
        alertname: TracevetRingBufferLoss
        exp_alerts:
          - exp_labels: {instance: a, domain: ftrace, name: overrun, severity: warning}
            exp_annotations:
              summary: A ring buffer on a is losing events (ftrace overrun).
              description: Run 'tracevet errors' there.
          - exp_labels: {instance: a, domain: ftrace, name: dropped, severity: warning}
            exp_annotations:
              summary: A ring buffer on a is losing events (ftrace dropped).
              description: Run 'tracevet errors' there.
          - exp_labels: {instance: a, domain: bpf, name: ringbuf_drops, severity: warning}
            exp_annotations:
              summary: A ring buffer on a is losing events (bpf ringbuf_drops).
              description: Run 'tracevet errors' there.
      - {eval_time: 10m, alertname: TracevetRingBufferLoss, exp_alerts: []}

  - name: a container without a GPU does not fire
    interval: 1m
    input_series:
      - series: 'tracevet_program_last_error_timestamp_seconds{instance="a", domain="cuda", name="cudaErrorNoDevice", program="train", blame="host"}'
        values: 30+0x20
      - series: 'tracevet_program_last_error_timestamp_seconds{instance="a", domain="cuda", name="cudaErrorInsufficientDriver", program="train", blame="host"}'
        values: 30+0x20
      - series: 'tracevet_program_last_error_timestamp_seconds{instance="a", domain="cuda", name="cudaErrorStubLibrary", program="train", blame="host"}'
        values: 30+0x20
    alert_rule_test:
      - {eval_time: 1m, alertname: TracevetCudaHostFault, exp_alerts: []}
      - {eval_time: 1m, alertname: TracevetCudaSetup, exp_alerts: []}

  - name: a driver that does not match warns, and does not page
    interval: 1m
    input_series:
      - series: 'tracevet_program_last_error_timestamp_seconds{instance="a", domain="cuda", name="cudaErrorSystemDriverMismatch", program="train", blame="host"}'
        values: 30+0x20
    alert_rule_test:
      - eval_time: 1m
        alertname: TracevetCudaSetup
        exp_alerts:
          - exp_labels: {instance: a, domain: cuda, name: cudaErrorSystemDriverMismatch, program: train, blame: host, severity: warning}
            exp_annotations:
              summary: The CUDA set-up of a gave train cudaErrorSystemDriverMismatch.
              description: Run 'tracevet explain cuda cudaErrorSystemDriverMismatch'.
      - {eval_time: 1m, alertname: TracevetCudaHostFault, exp_alerts: []}

  - name: a host that could trace and no longer can fires
    interval: 1m
    input_series:
      - {series: 'tracevet_can_trace{instance="a", pmu="intel_pt"}', values: 1 1 stale}
      - {series: 'tracevet_can_trace{instance="a", pmu="intel_pt", cause_id="vmx"}', values: _ _ 0+0x20}
    alert_rule_test:
      - {eval_time: 10m, alertname: TracevetCannotTrace, exp_alerts: []}
      - eval_time: 20m
        alertname: TracevetCannotTrace
        exp_alerts:
          - exp_labels: {instance: a, pmu: intel_pt, cause_id: vmx, severity: warning}
            exp_annotations:
              summary: "a can no longer trace (intel_pt: vmx)."
              description: Run 'sudo tracevet doctor' there.

  - name: a host that never traced, has one PMU that does, or has one in use does not fire
    interval: 1m
    input_series:
      - {series: 'tracevet_can_trace{instance="amd", pmu="intel_pt", cause_id="no_hardware"}', values: 0+0x20}
      - {series: 'tracevet_can_trace{instance="arm", pmu="arm_spe_0"}', values: 1+0x20}
      - {series: 'tracevet_can_trace{instance="arm", pmu="cs_etm", cause_id="firmware"}', values: 0+0x20}
      - {series: 'tracevet_can_trace{instance="busy", pmu="arm_spe_0"}', values: 1 1 stale}
      - {series: 'tracevet_pmu_untried{instance="busy", pmu="arm_spe_0", cause_id="busy"}', values: _ _ 1+0x20}
      - {series: 'tracevet_can_trace{instance="busy", pmu="cs_etm", cause_id="firmware"}', values: 0+0x20}
    alert_rule_test:
      - {eval_time: 20m, alertname: TracevetCannotTrace, exp_alerts: []}

  - name: a healthy host fires nothing
    interval: 1m
    input_series:
      - {series: 'up{job="j", instance="a"}', values: 1+0x20}
      - {series: 'tracevet_up{job="j", instance="a"}', values: 1+0x20}
      - {series: 'tracevet_source_up{job="j", instance="a", source="aux"}', values: 1+0x20}
      - {series: 'tracevet_source_missed_total{job="j", instance="a", source="aux"}', values: 3+0x20}
    alert_rule_test:
      - {eval_time: 20m, alertname: TracevetNotCounting, exp_alerts: []}
      - {eval_time: 20m, alertname: TracevetSourceGone, exp_alerts: []}
      - {eval_time: 20m, alertname: TracevetDaemonGone, exp_alerts: []}
      - {eval_time: 20m, alertname: TracevetCountsMissed, exp_alerts: []}

  - name: a retired host does not fire
    interval: 1m
    input_series:
      - {series: 'up{job="j", instance="a"}', values: 1 1 stale}
      - {series: 'tracevet_up{job="j", instance="a"}', values: 1 1 stale}
      - {series: 'up{job="j", instance="switched-off-first"}', values: 1 1 0 0 stale}
      - {series: 'tracevet_up{job="j", instance="switched-off-first"}', values: 1 1 stale}
    alert_rule_test:
      - {eval_time: 10m, alertname: TracevetDaemonGone, exp_alerts: []}
      - {eval_time: 90m, alertname: TracevetDaemonGone, exp_alerts: []}

  - name: a host that does not answer fires for half an hour, and one without its daemon for longer
    interval: 1m
    input_series:
      - {series: 'up{job="j", instance="dark"}', values: 1 1 0+0x60}
      - {series: 'tracevet_up{job="j", instance="dark"}', values: 1 1 stale}
      - {series: 'up{job="j", instance="stopped"}', values: 1+0x62}
      - {series: 'tracevet_up{job="j", instance="stopped"}', values: 1 1 stale}
    alert_rule_test:
      - eval_time: 10m
        alertname: TracevetDaemonGone
        exp_alerts:
          - exp_labels: {job: j, instance: dark, severity: warning}
            exp_annotations:
              summary: There are no fresh counters from dark.
              description: See 'systemctl status tracevetd' there.
          - exp_labels: {job: j, instance: stopped, severity: warning}
            exp_annotations:
              summary: There are no fresh counters from stopped.
              description: See 'systemctl status tracevetd' there.
      - eval_time: 35m
        alertname: TracevetDaemonGone
        exp_alerts:
          - exp_labels: {job: j, instance: stopped, severity: warning}
            exp_annotations:
              summary: There are no fresh counters from stopped.
              description: See 'systemctl status tracevetd' there.
