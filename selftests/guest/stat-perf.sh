#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# On the kernel's own Arm PMU driver, stat agrees with perf stat within 0.1%.
# shellcheck source=selftests/guest/lib/stat.sh
. "$TLBWALK_TESTS/lib/stat.sh"

# Two runs differ by some 100,000 instructions of the kernel's, which must stay far below 0.1%.
WORK='stat-work spin=200000000 faults=200'

# agrees NAME PERF_EVENT
agrees() {
	count=$(awk -F, -v event="$2" '$3 == event { print $1 }' perf.csv)
	echo "# $1: perf $count, tlbwalk $(jq ".results[] | select(.name == \"$1\").value" out)"
	holds "$count > 20000000, (v(\"$1\") | near($count; $count / 1000))"
}

agrees_with_perf() {
	# shellcheck disable=SC2086
	perf stat -x, -o perf.csv -e r8:u,r11:u,r8 -- $WORK
	# shellcheck disable=SC2086
	ends 0 tlbwalk stat --json -e instructions:4:0x8:u,cycles:4:0x11:u,all:4:0x8 -- $WORK
	agrees instructions r8:u
	agrees cycles r11:u
	agrees all r8
}

# The emulator opens a Neoverse's walk events, and never counts them.
events_that_never_move_are_absent() {
	ends 0 tlbwalk stat --json -- stat-work spin=20000000
	holds 'v("cycles") > 20000000, v("data_walks") == null, .verdict.data == "unknown",
		(.results[].value != 0)'
}

run_cases agrees_with_perf events_that_never_move_are_absent
