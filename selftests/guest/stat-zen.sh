#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Estimated shares on a Zen 1, which counts walks but not their cycles
# shellcheck source=selftests/guest/lib/stat.sh
. "$TLBWALK_TESTS/lib/stat.sh"

CPU=AuthenticAMD-23-1-2
EVENTS=cycles:0:0,data_walks:4:0xf045,fetch_walks:4:0x785,all_walker_fills:4:0x5b5b
EVENTS=$EVENTS,all_walker_fills_l2:4:0x15b,all_walker_fills_dram:4:0x485b

walk() {
	ends 0 tlbwalk stat -e $EVENTS "$@" -- stat-work \
		'events=1,cycles 100000,0xf045 80,0x785 20,0x5b5b 200,0x15b 100,0x485b 50'
}

no_share_before_calibration() {
	store_cost AuthenticAMD-25-11-1 20 200
	walk
	says 'sudo tlbwalk calibrate'
	ends 1 tlbwalk doctor
	says 'sudo tlbwalk calibrate' out
}

calibration_gives_a_range() {
	store_cost $CPU 20 200
	walk --json
	holds 'v("walk_low_pct") == 1.6, v("walk_high_pct") == 16, .verdict.data == "unclear",
		.verdict.estimate, r("walk_low_pct").method == "calibrated"'
}

# For 100 walks: 100 lines from L2, 50 from DRAM and 50 from either
fills_narrow_it() {
	store_cost $CPU 20 400 'cache_latency 10' 'dram_latency 200'
	walk --json
	holds 'v("walk_low_pct") == 9.2, v("walk_high_pct") == 18.4, r("walk_low_pct").method == "fills"'
}

try_counts_walks() {
	echo madvise >/sys/kernel/mm/transparent_hugepage/enabled
	ends 0 tlbwalk try --json -r 2 -- stat-work 'events=1,0xf045 80'
	holds '.metrics[] | select(.metric == "walks") | .small_runs + .huge_runs == [80, 80, 80, 80]'
}

insmod "$TLBWALK_MODULES/fake_pmu.ko" counters=6 fixed=0
run_cases no_share_before_calibration calibration_gives_a_range fills_narrow_it try_counts_walks
