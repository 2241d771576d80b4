#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# A virtual machine without a PMU, and then with one for a CPU that is not in the table
# shellcheck source=selftests/guest/lib/stat.sh
. "$TLBWALK_TESTS/lib/stat.sh"

commands_fail_with_the_lines_of_doctor() {
	ends 1 tlbwalk doctor --json
	jq -r '.checks[] | select(.status == "fail") | "tlbwalk: " + .detail' out >causes
	says 'this virtual machine has no PMU' causes
	ends 1 tlbwalk stat -- true
	says "$(cat err)" causes
	ends 1 tlbwalk advise
	says "$(cat err)" causes
}

unknown_cpu_gets_generic_events() {
	insmod "$TLBWALK_MODULES/fake_pmu.ko" counters=8
	ends 1 tlbwalk doctor
	says 'is an unknown CPU' out
	says 'a counter does not move' out
	ends 0 tlbwalk stat --json -- stat-work 'events=1,cycles 1000,0x10003 5'
	holds 'v("load_tlb_misses_per_kcycle") == 5, .verdict.data == "unknown"'
	fails grep -q type=4 "$FAKE_PMU_LOG"
}

run_cases commands_fail_with_the_lines_of_doctor unknown_cpu_gets_generic_events
