#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# CPU time of tlbwalk stat against perf stat with the same three software events, and of try and
# calibrate, each on a small and a large job.
set -euo pipefail

[ "$(id -u)" = 0 ] || exec sudo -E env "PATH=$PATH" "$0"
selftests/lab/install linux-perf
scratch=$(mktemp -d)
trap 'touch "$scratch/go"; wait; rm -r "$scratch"' EXIT
cd "$scratch"

OURS=(tlbwalk stat -e 'faults:1:2,switches:1:3,clock:1:1')
PERF=(perf stat -e 'faults,context-switches,task-clock')

# cpu_ms REPEATS COMMAND...: for one run, with its children
cpu_ms() {
	local TIMEFORMAT='%3U %3S' repeats=$1

	shift
	{ time for _ in $(seq "$repeats"); do "$@" >/dev/null 2>&1 || exit; done; } 2>usage
	awk -v repeats="$repeats" '{ printf "%.1f", 1000 * ($1 + $2) / repeats }' usage
}

# row JOB MS [OTHER OTHER_MS]
row() {
	awk -v job="$1" -v ms="$2" -v other="${3:-}" -v other_ms="${4:-}" 'BEGIN {
		if (ms == "" || (other && other_ms == "")) exit 1
		printf "%-26s %8.1f", job, ms
		if (other) printf "  %.2f of %s (%.1f)", ms / other_ms, other, other_ms
		print ""
	}'
}

printf '%-26s %8s\n' '' 'CPU ms'
row 'stat -- true' "$(cpu_ms 50 "${OURS[@]}" -- true)" perf "$(cpu_ms 50 "${PERF[@]}" -- true)"
for threads in 10 1000; do
	rm -f go ready
	stat-work threads=$threads log=ready await=go &
	until [ -e ready ]; do
		sleep 0.1
	done
	row "stat -p, $threads threads" "$(cpu_ms 10 "${OURS[@]}" -p $! -d 10ms)" \
		perf "$(cpu_ms 10 "${PERF[@]}" -p $! --timeout 10)"
	kill $!
	wait $! || true
done
# With 2 runs of each kind and the warm-up, try runs its command six times.
for work in spin=1 spin=500000000; do
	row "try, $work" "$(cpu_ms 2 tlbwalk try -r 2 -- stat-work $work)" \
		'six bare runs' "$(cpu_ms 2 sh -c "for i in 1 2 3 4 5 6; do stat-work $work; done")"
done
for size in 64M 512M; do
	row "calibrate --size $size" "$(cpu_ms 1 tlbwalk calibrate --dry-run --size $size)"
done
