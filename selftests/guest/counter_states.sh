#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Counters that are few, dead or refused, on Skylake's default set.

. "$TLBWALK_TESTS/lib/counters.sh"

LOADS=0x1001008
STORES=0x1001049

row_of() {
	cells processes "$1" cycles load_walk_cycles store_walk_cycles walk_pct
}

row() {
	row_of "$(cause "$@")"
}

counts_survive_wraps_and_moves_between_counters() {
	fake_load_tlbwalk
	big=$(((1 << 47) - 1))
	# shellcheck disable=SC2016
	pid=$(taskset -c 1 sh -c '. lib/fake_pmu.sh; for _ in 1 2 3 4 5; do fake_add cycles $1 $2 1000
		kill $(hold_counters 1 1 0 1); done; echo $$' sh $big $LOADS)
	same "$(grep -c 'config=0x1 ' "$FAKE_PMU_LOG")" 5
	same "$(cells processes "$pid" cycles load_walk_cycles)" "$((5 * big)) 5000"
}

two_counters_keep_cycles_and_one_walk_event() {
	fake_set counters 2
	fake_set fixed 0
	fake_load_tlbwalk set=wide
	same "$(states)" 'ok ok off off off'
	same "$(row 1 cycles 1000 $LOADS 70 $STORES 30)" '1000 70 - 7.00'
}

the_default_gives_way_to_keep_a_counter_free() {
	fake_set counters 2
	fake_load_tlbwalk
	same "$(states)" 'ok ok off'
	rival 1 1 4 0x1234
}

a_dead_counter_is_stuck_and_not_zero_until_it_moves() {
	fake_set stuck $STORES
	fake_load_tlbwalk
	same "$(states)" 'ok ok stuck'
	same "$(row 1 cycles 1000 $LOADS 70 $STORES 30)" '1000 70 - 7.00'
	same "$(cat "$CONTROL/total/store_walk_cycles")" -
	fake_set stuck ''
	same "$(row 1 cycles 1000 $LOADS 70 $STORES 30)" '1000 70 30 10.00'
	cause 0 $STORES 1 >/dev/null
	eventually all_are_ok
}

no_walk_counter_gives_no_share() {
	fake_set stuck $LOADS,$STORES
	fake_load_tlbwalk
	same "$(row 1 cycles 1000) $(summary walk_pct)" '1000 - - - -'
}

only_dead_counters_refuse_the_load() {
	fake_set stuck '*'
	if fake_load_tlbwalk 2>/dev/null; then return 1; fi
	dmesg | grep -q 'no usable counter'
}

a_counter_that_is_dead_on_one_cpu_is_no_zero_there() {
	fake_set stuck $LOADS@1,$STORES@1
	fake_load_tlbwalk
	same "$(row 1 cycles 1000 $LOADS 70)" '1000 - - -'
	same "$(cells events load_walk_cycles state cpus) $(summary counts)" 'stuck 1/2 partial'
	same "$(row 0 cycles 1000 $LOADS 70 $STORES 30)" '1000 70 30 10.00'
	fake_set stuck ''
	healed=$(cause 1 cycles 1000 $LOADS 70 $STORES 30)
	all_are_ok
	same "$(row_of "$healed")" '1000 70 30 10.00'
}

a_refused_event_is_unsupported() {
	fake_set fail $STORES
	fake_load_tlbwalk
	same "$(states)" 'ok ok unsupported'
	same "$(row 0 cycles 1000 $LOADS 70 $STORES 30)" '1000 70 - 7.00'
}

one_failing_cpu_leaves_the_others_counting() {
	for failing in 0 1; do
		fake_set fail "*@$failing"
		fake_load_tlbwalk
		same "$(cells events cycles state cpus) $(summary counts)" 'unsupported 1/2 partial'
		same "$(row $((1 - failing)) cycles 1000 $LOADS 70 $STORES 30)" '1000 70 30 10.00'
		same "$(row "$failing" cycles 1000 $LOADS 70 $STORES 30)" '- - - -'
		rmmod tlbwalk
	done
}

works_in_the_end() {
	eventually all_are_ok
	same "$(row 1 cycles 1000 $LOADS 70 $STORES 30)" '1000 70 30 10.00'
	same "$(cat "$FAKE_PMU/live")" 6
}

# fail_each COMMAND...: refuses the first event that it opens, then the second, and so on.
fail_each() {
	for nth in $(seq 100); do
		fake_set fail_nth "$nth"
		"$@"
		[ "$(cat "$FAKE_PMU/fail_nth")" = 0 ] || break
	done
	[ "$nth" -gt 3 ]
	[ "$nth" -lt 100 ]
}

load_and_unload() {
	fake_load_tlbwalk
	# So that a counter which opens late is not taken for dead
	cause 0 '*' 1 >/dev/null
	cause 1 '*' 1 >/dev/null
	works_in_the_end
	rmmod tlbwalk
	no_event_is_left
}

any_event_may_be_refused_at_load() {
	fail_each load_and_unload
}

switch_and_replug() {
	echo 0 >"$CONTROL/enabled"
	echo 1 >"$CONTROL/enabled"
	set_online 1 0
	set_online 1 1
	works_in_the_end
}

any_event_may_be_refused_later() {
	fake_load_tlbwalk
	fail_each switch_and_replug
}

guest_filters() {
	grep pinned=1 "$FAKE_PMU_LOG" | grep -o 'exclude_guest=.' | sort -u
}

guests_are_counted_unless_that_stops_a_vm() {
	fake_load_tlbwalk
	if [ "$(cat "$FAKE_PMU/mediated")" = Y ]; then
		same "$(guest_filters) $(summary guests)" 'exclude_guest=1 excluded'
		rmmod tlbwalk
		fake_load_tlbwalk guests=1
	fi
	same "$(guest_filters) $(summary guests)" 'exclude_guest=0 counted'
}

run_tests counts_survive_wraps_and_moves_between_counters \
	two_counters_keep_cycles_and_one_walk_event the_default_gives_way_to_keep_a_counter_free \
	a_dead_counter_is_stuck_and_not_zero_until_it_moves no_walk_counter_gives_no_share \
	only_dead_counters_refuse_the_load a_counter_that_is_dead_on_one_cpu_is_no_zero_there \
	a_refused_event_is_unsupported one_failing_cpu_leaves_the_others_counting \
	any_event_may_be_refused_at_load any_event_may_be_refused_later \
	guests_are_counted_unless_that_stops_a_vm
