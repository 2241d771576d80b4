#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Commands, processes and cgroups as targets, with page faults as the known count
# shellcheck disable=SC2086 # the variables hold several words

# shellcheck source=selftests/guest/lib/stat.sh
. "$TLBWALK_TESTS/lib/stat.sh"

STAT='tlbwalk stat -e faults:1:2'

command_and_its_children_count() {
	ends 0 $STAT --json -- sh -c 'stat-work faults=1; true'
	base=$(jq '.results[0].value' out)
	ends 0 $STAT --json -- sh -c 'stat-work faults=5001; true'
	holds "v(\"faults\") | near($base + 5000; 20)"
}

status_is_passed_on() {
	ends 7 $STAT -- sh -c 'exit 7'
	says faults
	# shellcheck disable=SC2016
	ends 137 $STAT --json -- sh -c 'kill -9 $$'
	holds '.exit_status == 137'
	ends 127 $STAT -- no-such-program
	says 'cannot run no-such-program'
	ends 126 $STAT -- /etc/passwd
}

report_and_output_stay_apart() {
	ends 0 $STAT -- echo mine
	same "$(cat out)" mine
	ends 0 $STAT --csv -- echo mine
	says mine
	same "$(cut -d, -f1-4 out | head -1)" pmu,mode,name,value
	echo earlier >report
	ends 0 $STAT --json -o report -- echo mine
	same "$(cat out) $(wc -l <report)" 'mine 2'
}

old_and_new_threads_count_once() {
	background log stat-work threads=3 log=ready await=go threads=2
	work=$pid
	eventually test -e ready
	background out $STAT --json -p $work
	eventually counting $pid
	for thread in "/proc/$work/task/"*; do :; done
	$STAT -p "${thread##*/}" 2>err && false
	says 'is a thread'
	touch go
	wait $pid
	holds 'v("faults") | near(5030; 30)'
}

cgroup_counts_its_own_only() {
	mkdir -p /sys/fs/cgroup/a/b
	ends 1 $STAT -G a -d 1ms
	says 'echo +pids'
	echo +pids >/sys/fs/cgroup/cgroup.subtree_control
	background log stat-work log=waiting await=start faults=3000
	work=$pid
	echo $work >/sys/fs/cgroup/a/b/cgroup.procs
	eventually test -e waiting
	background out $STAT --json -G /sys/fs/cgroup/a/
	eventually counting $pid
	stat-work faults=2000 log=start
	wait $work
	kill -INT $pid
	wait $pid
	holds '.cgroup == "/a", (v("faults") | near(3015; 15))'
}

duration_ends_a_command() {
	ends 0 $STAT --json -d 50ms -- sleep 1000
	holds '.duration_ns >= 50000000'
}

signal_reaches_the_command() {
	background out $STAT --json -- sleep 1000
	eventually counting $pid
	kill $pid
	wait $pid || status=$?
	same "$status" 143
	holds '.exit_status == 143'
}

idle_process_has_no_number() {
	background log sleep 1000
	eventually grep -q nanosleep /proc/$pid/wchan
	ends 0 $STAT --json -d 10ms -p $pid
	holds 'v("faults") == null, .verdict.data == "unknown"'
}

user_and_kernel_apart() {
	ends 0 $STAT --json --split -- dd if=/dev/zero of=/dev/null bs=1M count=1
	holds '[r("faults")] | map(.mode) == ["user", "kernel"] and .[1].value >= 250'
}

without_root_only_user_space() {
	sysctl -q kernel.perf_event_paranoid=2
	ends 0 su nobody -c "$STAT --json -- stat-work faults=500"
	says 'user space only'
	holds 'r("faults") | .mode == "user" and .value > 500'
	ends 1 su nobody -c "$STAT -p 1"
	says 'another user'
	ends 1 su nobody -c "$STAT -G /"
	says 'sysctl kernel.perf_event_paranoid=0'
	ends 1 su nobody -c "$STAT --split -- touch ran"
	says 'sysctl kernel.perf_event_paranoid=1'
	[ ! -e ran ]
}

bad_targets_are_named() {
	ends 1 $STAT -p 32000
	says 'no process 32000'
	ends 1 $STAT -G nowhere
	says 'cannot open the cgroup /nowhere'
	ends 2 $STAT
	ends 2 $STAT -p 1 -- true
	ends 2 tlbwalk stat -e faults -- true
	ends 1 tlbwalk stat -- touch ran
	says 'no PMU'
	[ ! -e ran ]
	ends 1 unshare -pf $STAT -p 1
	says 'PID namespace'
}

run_cases command_and_its_children_count status_is_passed_on report_and_output_stay_apart \
	old_and_new_threads_count_once cgroup_counts_its_own_only duration_ends_a_command \
	signal_reaches_the_command idle_process_has_no_number user_and_kernel_apart \
	without_root_only_user_space bad_targets_are_named
