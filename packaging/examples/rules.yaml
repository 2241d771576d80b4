# SPDX-License-Identifier: GPL-2.0-only
# A scope: series stands for a cgroup with its subtree or, with no id, for a host.
groups:
  - name: tlbwalk
    rules:
      # Of the worst event that has ever counted. Where it is low, a rate would
      # be too low by an unknown amount, so none is recorded.
      - record: instance:tlbwalk_coverage:ratio_rate5m
        expr: |
          min without (event, pmu) (
            rate(tlbwalk_event_counted_seconds_total[5m])
            / (rate(tlbwalk_event_counted_seconds_total[5m])
               + rate(tlbwalk_event_missed_seconds_total[5m]))
            and tlbwalk_event_counted_seconds_total > 0
          )

      - record: scope:tlbwalk_cycles:rate5m
        expr: |
          rate({__name__=~"tlbwalk_(host|cgroup_subtree)_cycles_total"}[5m])
          and ignoring (id, pmu, mode) instance:tlbwalk_coverage:ratio_rate5m >= 0.99
      - record: scope:tlbwalk_walk_cycles:rate5m
        expr: |
          rate({__name__=~"tlbwalk_(host|cgroup_subtree)_walk_cycles_total"}[5m])
          and ignoring (id, pmu, mode, access) instance:tlbwalk_coverage:ratio_rate5m >= 0.99
      - record: scope:tlbwalk_walks:rate5m
        expr: |
          rate({__name__=~"tlbwalk_(host|cgroup_subtree)_walks_total"}[5m])
          and ignoring (id, pmu, mode, access) instance:tlbwalk_coverage:ratio_rate5m >= 0.99
      - record: scope:tlbwalk_tlb_misses:rate5m
        expr: |
          rate({__name__=~"tlbwalk_(host|cgroup_subtree)_tlb_misses_total"}[5m])
          and ignoring (id, pmu, mode, access) instance:tlbwalk_coverage:ratio_rate5m >= 0.99

      # The data side, else loads plus stores, else what there is. The access
      # label says which.
      - record: scope:tlbwalk_data_walk_cycles:rate5m
        expr: |
          scope:tlbwalk_walk_cycles:rate5m{access="data"}
          or ignoring (access) label_replace(
            scope:tlbwalk_walk_cycles:rate5m{access="load"}
            + ignoring (access) scope:tlbwalk_walk_cycles:rate5m{access="store"},
            "access", "data", "", "")
          or ignoring (access) scope:tlbwalk_walk_cycles:rate5m{access!="fetch"}
      - record: scope:tlbwalk_data_walks:rate5m
        expr: |
          scope:tlbwalk_walks:rate5m{access="data"}
          or ignoring (access) label_replace(
            scope:tlbwalk_walks:rate5m{access="load"}
            + ignoring (access) scope:tlbwalk_walks:rate5m{access="store"},
            "access", "data", "", "")
          or ignoring (access) scope:tlbwalk_walks:rate5m{access!="fetch"}

      - record: scope:tlbwalk_walk_share:ratio_rate5m
        expr: |
          scope:tlbwalk_data_walk_cycles:rate5m
          / ignoring (access) group_left () (scope:tlbwalk_cycles:rate5m > 0)
      - record: scope:tlbwalk_walks_per_cycle:ratio_rate5m
        expr: |
          scope:tlbwalk_data_walks:rate5m
          / ignoring (access) group_left () (scope:tlbwalk_cycles:rate5m > 0)
      # One line for each bound, since PromQL cannot match many to many.
      - record: scope:tlbwalk_estimated_walk_share:ratio_rate5m
        expr: |
          scope:tlbwalk_walks_per_cycle:ratio_rate5m
          * ignoring (id, access, mode, method, bound) group_left (method, bound)
            tlbwalk_estimated_cycles_per_walk{access="data", bound="low"}
          or
          scope:tlbwalk_walks_per_cycle:ratio_rate5m
          * ignoring (id, access, mode, method, bound) group_left (method, bound)
            tlbwalk_estimated_cycles_per_walk{access="data", bound="high"}

      # Each systemd service, over the whole fleet
      - record: unit:tlbwalk_data_walk_cycles:rate5m
        expr: |
          sum by (unit, access, mode) (label_replace(
            scope:tlbwalk_data_walk_cycles:rate5m{id=~".+[.]service"},
            "unit", "$1", "id", ".*/(.+)"))
      - record: unit:tlbwalk_data_walks:rate5m
        expr: |
          sum by (unit, access, mode) (label_replace(
            scope:tlbwalk_data_walks:rate5m{id=~".+[.]service"},
            "unit", "$1", "id", ".*/(.+)"))

      # Services and containers only, or their slices would alert with them; and
      # only those that use at least 10^8 cycles a second.
      - alert: TlbwalkWalkShareHigh
        expr: |
          (
            scope:tlbwalk_walk_share:ratio_rate5m > 0.05
            or scope:tlbwalk_estimated_walk_share:ratio_rate5m{bound="low"} > 0.05
          )
          and ignoring (access, method, bound)
            scope:tlbwalk_cycles:rate5m{id=~".+([.]service|[.]scope|[0-9a-f]{64})"} >= 1e8
        for: 30m
        labels:
          severity: info
        annotations:
          summary: >-
            {{ $labels.id }} walks page tables in {{ $value | humanizePercentage }} of its
            cycles{{ with $labels.method }} (low estimate, {{ . }}){{ end }}; run tlbwalk advise.
      - alert: TlbwalkDown
        expr: tlbwalk_up == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The exporter cannot read the module; run tlbwalk doctor.
      - alert: TlbwalkNotCounting
        expr: |
          tlbwalk_up == 1 unless instance:tlbwalk_coverage:ratio_rate5m >= 0.99
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: Events are not counted, or the text file is old; run tlbwalk doctor.
      - alert: TlbwalkUntracked
        expr: |
          rate(tlbwalk_untracked_cycles_total[5m]) > 0
          or rate(tlbwalk_untracked_events_total[5m]) > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: Cgroups lack some of their counts; raise max_threads or max_cgroups.
      - alert: TlbwalkCgroupsOmitted
        expr: tlbwalk_omitted_cgroups{limit="count"} > 0
        for: 30m
        labels:
          severity: info
        annotations:
          summary: "{{ $value }} cgroups have no series; raise --max-cgroups."
