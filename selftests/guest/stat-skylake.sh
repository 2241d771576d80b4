#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# stat and doctor on a Skylake with four counters, whose events the test PMU counts as told
# shellcheck source=selftests/guest/lib/stat.sh
. "$TLBWALK_TESTS/lib/stat.sh"

SHARE='cycles:0:0,load_walk_cycles:4:0x1001008,store_walk_cycles:4:0x1001049'
EVERYTHING='cycles 10000,0x1001008 700,0x1001049 300,0x1001085 200,0xe08 20,0x108 30,0x11d0 10'
EVERYTHING="$EVERYTHING,0x81d0 1000,0x208 15,0x408 5"

# share LOAD STORE: so many of 1000 cycles
share() {
	ends 0 tlbwalk stat -e $SHARE --json -- \
		stat-work "events=1,cycles 1000,0x1001008 $1,0x1001049 $2"
}

shares_are_exact() {
	share 70 30
	holds 'v("cycles") == 1000, v("load_walk_pct") == 7, v("store_walk_pct") == 3,
		v("walk_pct") == 10, .verdict.data == "candidate", (.results[].counted_pct == 100)'
	share 49 1
	holds '.verdict.data == "watch"'
	share 8 1
	holds '.verdict.data == "ignore"'
}

ratios_hold_when_multiplexed() {
	ends 0 tlbwalk stat --json -- stat-work "events=4000,$EVERYTHING"
	holds '(v("walk_pct") | near(10; 1)), (v("fetch_walk_pct") | near(2; 0.3)),
		(v("load_cycles_per_walk") | near(35; 4)), (v("load_miss_pct") | near(1; 0.15)),
		(v("load_walks_started") / v("load_walks") | near(1.5; 0.2)),
		(v("load_walks_4k") / v("load_walks_2m") | near(3; 0.4)), .verdict.fetch == "watch",
		(r("cycles") | .counted_pct < 50 and (.value * .counted_pct / .raw | near(99; 3))),
		r("load_walks").group == r("load_retired_misses").group'
	says Multiplexed
	says 'Started walks include'
}

dead_counter_is_absent() {
	fake_set stuck 0x1001049
	share 70 30
	fake_set stuck ''
	holds 'r("store_walk_cycles") | .value == null and .state == "stuck"'
	holds 'v("load_walk_pct") == 7, v("walk_pct") == null, .verdict.data == "unknown"'
}

split_weighs_by_cycles() {
	fake_set counters 8
	ends 0 tlbwalk stat -e $SHARE --split --json -- stat-work \
		'events=1,cycles 3000,0x1001008 30,0x1001049 30,cycles 1000 k,0x1001008 90 k,0x1001049 10 k'
	holds '[v("walk_pct")] == [2, 10], .verdict.high_pct == 4'
}

refused_event_is_an_error() {
	fake_set fail 0x1001049
	ends 1 tlbwalk stat -e $SHARE -- true
	fake_set fail ''
	says 'store_walk_cycles: the kernel refuses'
}

module_that_holds_the_counters_is_named() {
	fake_set counters 2
	fake_load_tlbwalk events=a:4:0xe08,b:4:0xe49
	ends 1 tlbwalk stat -- true
	says --pause-module
	ends 0 tlbwalk stat -e $SHARE --pause-module --json -- \
		stat-work 'events=1,cycles 1000,0x1001008 70,0x1001049 30'
	holds 'v("walk_pct") == 10'
	ends 0 tlbwalk doctor --json
	holds '.checks[] | select(.check == "counters") | .status == "warn"'
	rmmod tlbwalk
}

doctor_sees_rivals() {
	rival=$(hold_counters 0 2 4 0xe85)
	fake_load_tlbwalk
	ends 1 tlbwalk doctor
	says 'is starved: others hold the counters' out
	rmmod tlbwalk
	ends 1 tlbwalk doctor
	kill "$rival"
	grep -q '^counters *fail *others hold' out
}

# walker NAME LOAD FETCH WORK: a process with so many walk cycles in 1000, that then waits
walker() {
	background log stat-work "events=1,cycles 1000,0x1001008 $2,0x1001085 $3" "$4" "log=$1" await=go
	eventually test -e "$1"
	walkers="${walkers:+$walkers,}$pid"
}

advise_ranks_by_cost_against_memory() {
	echo madvise >/sys/kernel/mm/transparent_hugepage/enabled
	fake_set counters 8
	fake_load_tlbwalk "events=$SHARE,fetch_walk_cycles:4:0x1001085"
	walker best 100 0 plain=8
	walker costlier_but_larger 200 0 plain=48
	walker huge 900 0 advised=32
	walker fetching 2 300 plain=8
	ranked=$walkers
	walker negligible 9 0 plain=8
	ends 0 tlbwalk advise --total --json
	rmmod tlbwalk
	holds "[.advice[] | select(.name == \"stat-work\")] | map(.pid) == [$ranked] and
		map(.walk_pct) == [10, 20, 90, 0.2] and
		map(.step) == [\"allocator\", \"allocator\", \"already-huge\", \"too-small\"]"
}

doctor_is_content() {
	fake_load_tlbwalk
	fake_set tick 1
	ends 0 tlbwalk doctor --json
	holds '.checks[].status == "ok"'
	ends 1 su nobody -c 'tlbwalk doctor'
	says 'no permission to read /dev/tlbwalk' out
	says perf_event_paranoid out
	ends 0 unshare -pf tlbwalk doctor
	says 'this is a PID namespace' out
	echo 0 >$ENABLED
	ends 1 tlbwalk doctor
	says 'the module is disabled' out
	umount /sys/fs/cgroup
	mount -t cgroup -o none,name=old none /sys/fs/cgroup
	rm /dev/tlbwalk
	ends 1 tlbwalk doctor
	says 'cgroup v1' out
	says '/dev/tlbwalk is missing' out
}

insmod "$TLBWALK_MODULES/fake_pmu.ko" counters=4
run_cases shares_are_exact ratios_hold_when_multiplexed dead_counter_is_absent \
	split_weighs_by_cycles refused_event_is_an_error module_that_holds_the_counters_is_named \
	doctor_sees_rivals advise_ranks_by_cost_against_memory doctor_is_content
