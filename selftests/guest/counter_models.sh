#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The unmodified module on the CPU that the boot names, with the test PMU shaped like its own.
# The boot sets MODEL; CODES, the default set as TYPE:CONFIG; and SHARE, for the counts below.

. "$TLBWALK_TESTS/lib/counters.sh"

asked_for() {
	awk -F '[ =]' '/ cpu=1 .*pinned=1/ { line = line " " $6 ":" $8 }
		END { print substr(line, 2) }' "$FAKE_PMU_LOG"
}

asks_for_this_models_codes() {
	fake_load_tlbwalk
	same "$(summary model)" "$MODEL"
	same "$(asked_for)" "$CODES"
	same "$(cells events '*' code)" "$CODES"
	if [ "$MODEL" = unknown ]; then
		dmesg | grep -q 'is unknown: counting only the kernel.s generic events'
		same "$(grep -c ' type=4 ' "$FAKE_PMU_LOG")" 0
	fi
}

# The events of the set count 100000, 7000, 2500 and 900, in their order.
known_counts_give_the_known_share() {
	fake_load_tlbwalk
	set -- 7000 2500 900
	counts='cycles 100000' expected=100000
	for code in ${CODES#* }; do
		counts="$counts ${code#*:} $1" expected="$expected $1"
		shift
	done
	# shellcheck disable=SC2086,SC2046
	same "$(cells processes "$(cause 1 $counts)" $(cells events '*' name) walk_pct)" \
		"$expected $SHARE"
}

# A pinned cycles event stands in for the NMI watchdog.
the_default_leaves_a_counter_free() {
	rival 1 1 0 0
	fake_load_tlbwalk
	all_are_ok
	rival 1 1 4 0x1234
}

# The tool's list is checked against other sources on the host.
the_sets_count_what_the_tool_lists() {
	"$TLBWALK" events --json >/tmp/events.json
	same "$(jq -r '.pmus[].model' /tmp/events.json)" "$MODEL"
	jq -r --arg sets "^(${SETS:-wide})\$" '.sets[] | select(.set | test($sets)) |
		"\(.set) \(.events | map(. + " ok") | join(" "))"' /tmp/events.json >/tmp/sets
	[ -s /tmp/sets ]
	while read -r set expected; do
		fake_load_tlbwalk set="$set"
		same "$set: $(cells events '*' name state)" "$set: $expected"
		rmmod tlbwalk
	done </tmp/sets
}

run_tests asks_for_this_models_codes known_counts_give_the_known_share \
	the_default_leaves_a_counter_free the_sets_count_what_the_tool_lists
