# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2119
# One full read of 1,000 cgroups, each with a process, beside one interval of perf stat.

# shellcheck source=bench/inside/lib.sh
. "$(dirname "$0")/lib.sh"

CGROUPS=1000
INTERVALS=3

# KiB that are neither free, on a CPU's list of free pages, nor a process's or a file's.
kernel_kib()
{
	awk -v page="$(awk '/^KernelPageSize/ { print $2; exit }' /proc/self/smaps)" '
		/^MemTotal:/ { used += $2 }
		/^(MemFree|AnonPages|Cached|Buffers):/ { used -= $2 }
		$1 == "count:" { used -= $2 * page }
		END { print used }' /proc/meminfo /proc/zoneinfo
}

# Prints perf's CPU time just after it has printed that many intervals.
cpu_time_after()
{
	until [ "$(grep -c ,cycles, peer.out)" -ge $(($1 * CGROUPS)) ]; do
		kill -0 "$perf_pid" || die "perf stat ended early"
		sleep 0.5
	done
	cut -d ' ' -f 1 "/proc/$perf_pid/schedstat"
}

# Sets $interval.
measure_perf()
{
	before=$(kernel_kib)
	start_perf peer -a -I 3000 --for-each-cgroup "$(cgroup_list "$ROOT"/pod*)" "$@"
	done=$(($(grep -c ,cycles, peer.out || true) / CGROUPS + 2))
	start=$(cpu_time_after $done)
	end=$(cpu_time_after $((done + INTERVALS)))
	interval=$(((end - start) / INTERVALS))
	row "perf stat --for-each-cgroup $*" $interval $(($(kernel_kib) - before)) \
		"$(find "/proc/$perf_pid/fd" -type l | wc -l)"
	stop_perf peer
}

crowd "$ROOT/pod" 1 $CGROUPS 1
echo "One read of $CGROUPS cgroups, on $(nproc) CPU(s)"
row "" "$UNIT" "kernel KiB" descriptors

before=$(kernel_kib)
load
# Passing through each cgroup gives its row counts to print.
(for pod in "$ROOT"/pod*; do echo 0 >"$pod/cgroup.procs"; done)
device=$(reader 5 /dev/tlbwalk)
text=$(reader 5 $DEBUGFS/cgroups)
memory=$(($(kernel_kib) - before))
rmmod tlbwalk
row "/dev/tlbwalk, with all processes" "$device" $memory 1
row "debugfs cgroups" "$text" $memory 1

measure_perf --bpf-counters
best=$interval
measure_perf
[ $best -le $interval ] || best=$interval

goal must "device: times fewer than the best perf" "$(calc "$best / $device" 1)" ">= 2"
goal must "debugfs: times fewer than the best perf" "$(calc "$best / $text" 1)" ">= 2"
exit $missed
