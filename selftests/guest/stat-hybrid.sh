#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# An Alder Lake whose CPU 1 is an E-core: time on the other kind is not multiplexing.
# shellcheck source=selftests/guest/lib/stat.sh
. "$TLBWALK_TESTS/lib/stat.sh"

each_kind_of_core_counts_apart() {
	ends 0 tlbwalk stat --json \
		-e cycles:0:0,load_walk_cycles:4:0x1001012,store_walk_cycles:4:0x1001013,faults:1:2 -- sh -c \
		'taskset 1 stat-work "events=1,cycles 1000,0x1001012 70,0x1001013 30"
		 taskset 2 stat-work "events=1,cycles 500"'
	holds '[r("cycles") | [.pmu, .value, .counted_pct]] == [["cpu_core", 1000, 100], ["cpu_atom", 500, 100]],
		[r("faults").pmu] == ["none"], v("walk_pct") == 10, .verdict.partial'
}

unused_kind_has_no_number() {
	ends 0 taskset 2 tlbwalk stat --json -- stat-work 'events=3000,cycles 1000,0xe08 5,0xe49 5'
	holds '(.results[] | select(.pmu == "cpu_core") | .value == null),
		(r("walks_per_kcycle") | .pmu == "cpu_atom" and (.value | near(10; 1)))'
}

insmod "$TLBWALK_MODULES/fake_pmu.ko" counters=8 atom_cpus=1
run_cases each_kind_of_core_counts_apart unused_kind_has_no_number
