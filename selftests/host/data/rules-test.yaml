# SPDX-License-Identifier: GPL-2.0-only
rule_files: [../../../packaging/examples/rules.yaml]
evaluation_interval: 1m

tests:
  - name: hosts that count walk cycles
    interval: 1m
    input_series:
      - { series: 'tlbwalk_event_counted_seconds_total{instance="a", event="cycles"}', values: 60+60x40 }
      - { series: 'tlbwalk_event_missed_seconds_total{instance="a", event="cycles"}', values: 0x40 }
      # An event that never counted spoils no other.
      - { series: 'tlbwalk_event_counted_seconds_total{instance="a", event="x"}', values: 0x40 }
      - { series: 'tlbwalk_event_missed_seconds_total{instance="a", event="x"}', values: 60+60x40 }
      - { series: 'tlbwalk_cgroup_subtree_cycles_total{instance="a", id="/s/db.service"}', values: 0+48e9x40 }
      - { series: 'tlbwalk_cgroup_subtree_walk_cycles_total{instance="a", id="/s/db.service", access="load"}', values: 0+45e8x40 }
      - { series: 'tlbwalk_cgroup_subtree_walk_cycles_total{instance="a", id="/s/db.service", access="store"}', values: 0+15e8x40 }
      - { series: 'tlbwalk_cgroup_subtree_walk_cycles_total{instance="a", id="/s/db.service", access="fetch"}', values: 0+6e8x40 }
      # Nearly idle, and idle
      - { series: 'tlbwalk_cgroup_subtree_cycles_total{instance="a", id="/s/cron.service"}', values: 0+120x40 }
      - { series: 'tlbwalk_cgroup_subtree_walk_cycles_total{instance="a", id="/s/cron.service", access="load"}', values: 0+60x40 }
      - { series: 'tlbwalk_cgroup_subtree_cycles_total{instance="a", id="/idle"}', values: 0x40 }
      - { series: 'tlbwalk_cgroup_subtree_walk_cycles_total{instance="a", id="/idle", access="load"}', values: 0x40 }
      # Its cycles are of user space only.
      - { series: 'tlbwalk_event_counted_seconds_total{instance="b", event="cycles"}', values: 60+60x40 }
      - { series: 'tlbwalk_event_missed_seconds_total{instance="b", event="cycles"}', values: 0x40 }
      - { series: 'tlbwalk_cgroup_subtree_cycles_total{instance="b", id="/t/db.service", mode="user"}', values: 0+48e9x40 }
      - { series: 'tlbwalk_cgroup_subtree_walk_cycles_total{instance="b", id="/t/db.service", access="data"}', values: 0+12e9x40 }
    promql_expr_test:
      - expr: 1 * scope:tlbwalk_walk_share:ratio_rate5m
        eval_time: 10m
        exp_samples:
          - { labels: '{instance="a", id="/s/db.service", access="data"}', value: 0.125 }
          - { labels: '{instance="a", id="/s/cron.service", access="load"}', value: 0.5 }
      - expr: 1 * unit:tlbwalk_data_walk_cycles:rate5m
        eval_time: 10m
        exp_samples:
          - { labels: '{unit="db.service", access="data"}', value: 3e8 }
          - { labels: '{unit="cron.service", access="load"}', value: 1 }
    alert_rule_test:
      - { alertname: TlbwalkWalkShareHigh, eval_time: 20m }
      - alertname: TlbwalkWalkShareHigh
        eval_time: 40m
        exp_alerts:
          - exp_labels: { instance: a, id: /s/db.service, access: data, severity: info }
            exp_annotations:
              summary: /s/db.service walks page tables in 12.5% of its cycles; run tlbwalk advise.

  - name: a host that counts only walks
    interval: 1m
    input_series:
      - { series: 'tlbwalk_up', values: 1x40 }
      - { series: 'tlbwalk_event_counted_seconds_total{event="cycles"}', values: 60+60x40 }
      - { series: 'tlbwalk_event_missed_seconds_total{event="cycles"}', values: 0x40 }
      - { series: 'tlbwalk_cgroup_subtree_cycles_total{id="/db.service"}', values: 0+1536e7x40 }
      - { series: 'tlbwalk_cgroup_subtree_walks_total{id="/db.service", access="data"}', values: 0+6e7x40 }
      - { series: 'tlbwalk_estimated_cycles_per_walk{access="data", method="ibs", bound="low"}', values: 32x40 }
      - { series: 'tlbwalk_estimated_cycles_per_walk{access="data", method="ibs", bound="high"}', values: 64x40 }
    promql_expr_test:
      - { expr: 'scope:tlbwalk_walk_share:ratio_rate5m', eval_time: 10m }
      - expr: 1 * scope:tlbwalk_estimated_walk_share:ratio_rate5m
        eval_time: 10m
        exp_samples:
          - { labels: '{id="/db.service", access="data", method="ibs", bound="low"}', value: 0.125 }
          - { labels: '{id="/db.service", access="data", method="ibs", bound="high"}', value: 0.25 }
    alert_rule_test:
      - { alertname: TlbwalkNotCounting, eval_time: 40m }
      - alertname: TlbwalkWalkShareHigh
        eval_time: 40m
        exp_alerts:
          - exp_labels: { id: /db.service, access: data, method: ibs, bound: low, severity: info }
            exp_annotations:
              summary: >-
                /db.service walks page tables in 12.5% of its cycles (low estimate, ibs); run
                tlbwalk advise.

  - name: hosts in trouble
    interval: 1m
    input_series:
      - { series: 'tlbwalk_up{instance="down"}', values: 0x40 }
      - { series: 'tlbwalk_up{instance="starved"}', values: 1x40 }
      - { series: 'tlbwalk_event_counted_seconds_total{instance="starved", event="cycles"}', values: 30+30x40 }
      - { series: 'tlbwalk_event_missed_seconds_total{instance="starved", event="cycles"}', values: 30+30x40 }
      - { series: 'tlbwalk_host_cycles_total{instance="starved"}', values: 0+60x40 }
      # A text file that no one rewrites
      - { series: 'tlbwalk_up{instance="frozen"}', values: 1x40 }
      - { series: 'tlbwalk_event_counted_seconds_total{instance="frozen", event="cycles"}', values: 60x40 }
      - { series: 'tlbwalk_event_missed_seconds_total{instance="frozen", event="cycles"}', values: 0x40 }
      - { series: 'tlbwalk_host_cycles_total{instance="frozen"}', values: 60x40 }
      - { series: 'tlbwalk_untracked_cycles_total{instance="full"}', values: 0+60x40 }
      - { series: 'tlbwalk_omitted_cgroups{instance="full", limit="count"}', values: 7x40 }
      - { series: 'tlbwalk_omitted_cgroups{instance="full", limit="depth"}', values: 9x40 }
    promql_expr_test:
      - { expr: 'scope:tlbwalk_cycles:rate5m', eval_time: 10m }
    alert_rule_test:
      - alertname: TlbwalkDown
        eval_time: 11m
        exp_alerts:
          - exp_labels: { instance: down, severity: warning }
            exp_annotations:
              summary: The exporter cannot read the module; run tlbwalk doctor.
      - alertname: TlbwalkNotCounting
        eval_time: 40m
        exp_alerts:
          - exp_labels: { instance: starved, severity: warning }
            exp_annotations: &not_counting
              summary: Events are not counted, or the text file is old; run tlbwalk doctor.
          - exp_labels: { instance: frozen, severity: warning }
            exp_annotations: *not_counting
      - alertname: TlbwalkUntracked
        eval_time: 40m
        exp_alerts:
          - exp_labels: { instance: full, severity: warning }
            exp_annotations:
              summary: Cgroups lack some of their counts; raise max_threads or max_cgroups.
      - alertname: TlbwalkCgroupsOmitted
        eval_time: 40m
        exp_alerts:
          - exp_labels: { instance: full, limit: count, severity: info }
            exp_annotations:
              summary: 7 cgroups have no series; raise --max-cgroups.
