#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Alder Lake: CPU 0 counts walk cycles, and CPU 1 only walks, with other codes.

. "$TLBWALK_TESTS/lib/counters.sh"

ATOM=$(cat /sys/bus/event_source/devices/cpu_atom/type)

asked_of() {
	awk -F '[ =]' "/ cpu=$1 .*pinned=1/"' { print $2 ":" $6 ":" $8 }' "$FAKE_PMU_LOG" |
		sed 's/^cpu_//' | sort -u | xargs
}

each_cpu_gets_the_codes_of_its_kind() {
	fake_load_tlbwalk
	same "$(asked_of 0)" 'core:0:0x0 core:4:0x1001011 core:4:0x1001012 core:4:0x1001013'
	same "$(asked_of 1)" "atom:0:0x0 atom:$ATOM:0xa005 atom:$ATOM:0xe08 atom:$ATOM:0xe49"
	same "$(states)" 'ok ok ok ok ok ok ok ok'
	same "$("$TLBWALK" events --json | jq -r '[.pmus[].model] | join(",")')" "$(summary model)"
}

the_share_has_only_the_cycles_of_cpus_that_count_walk_cycles() {
	fake_load_tlbwalk
	# shellcheck disable=SC2016
	pid=$(taskset -c 0 sh -c '. lib/fake_pmu.sh; fake_add cycles 1000 0x1001012 70 0x1001013 30
		taskset -p 2 $$ >/dev/null; fake_add cycles 9000 0xe08 5; echo $$')
	same "$(cells processes "$pid" cycles load_walks walk_pct)" '10000 5 10.00'
	pid=$(cause 1 cycles 500 0xe08 3)
	same "$(cells processes "$pid" cycles load_walks load_walk_cycles walk_pct)" '500 3 - -'
}

a_kind_without_the_set_counts_its_default() {
	fake_load_tlbwalk set=stalls
	same "$(cells events load_walk_cycles pmu state)" 'cpu_core ok'
	same "$(cells events load_tlb_stall_cycles pmu state)" 'cpu_atom ok'
	rmmod tlbwalk
	if fake_load_tlbwalk set=fills 2>/dev/null; then return 1; fi
	dmesg | grep -q "no set 'fills'"
}

a_raw_event_counts_only_on_its_own_kind() {
	fake_load_tlbwalk "events=big:4:0x11,small:$ATOM:0x22"
	same "$(cells events big pmu state)" 'cpu_core ok cpu_atom unsupported'
	same "$(cells processes "$(cause 1 0x11 4 0x22 6)" big small)" '- 6'
}

a_kind_that_comes_back_gets_its_own_codes() {
	fake_load_tlbwalk
	set_online 1 0
	set_online 1 1
	same "$(cells processes "$(cause 1 cycles 500 0xe08 3)" cycles load_walks)" '500 3'
}

a_kind_that_was_offline_at_load_shows_as_a_gap() {
	set_online 1 0
	fake_load_tlbwalk
	set_online 1 1
	same "$(grep -c 'cpu=1 type=4' "$FAKE_PMU_LOG")" 0
	same "$(cells processes "$(cause 1 cycles 500)" cycles) $(summary counts)" '- partial'
}

run_tests each_cpu_gets_the_codes_of_its_kind \
	the_share_has_only_the_cycles_of_cpus_that_count_walk_cycles \
	a_kind_without_the_set_counts_its_default a_raw_event_counts_only_on_its_own_kind \
	a_kind_that_comes_back_gets_its_own_codes a_kind_that_was_offline_at_load_shows_as_a_gap
