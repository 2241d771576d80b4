#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# tlbwalk events, and the page that is generated from the same table.

. "$KTAP_HELPERS"

# json CPU FILTER
json()
{
	"$TLBWALK" events --cpu "$1" --json 2>/dev/null | jq -e "$2" >/dev/null
}

skylake_has_codes_and_sets()
{
	json GenuineIntel-6-55-4 '.events[] | select(.name == "load_walk_cycles") |
		.config == "0x1001008" and .pmu == "cpu" and (.sets | index("default")) and
		.vendor_name == "DTLB_LOAD_MISSES.WALK_ACTIVE" and (.meaning | test("at least one"))'
}

each_kind_of_core_has_its_own_codes()
{
	json genuineintel-6-c5 '[.events[] | select(.name == "load_walks") | [.pmu, .config]] ==
		[["cpu_core", "0x0e12"], ["cpu_atom", "0x0e08"], ["cpu_lowpower", "0x0e08"]]'
}

a_midr_is_an_arm_core()
{
	json 0x00000000413fd0c1 '.pmus[0] | .model == "neoverse-n1" and .pmu == "armv8"'
}

an_unknown_model_is_told_so()
{
	json GenuineIntel-6-FE-1 '(.pmus[0].known | not) and all(.events[]; .type != "raw")' &&
		"$TLBWALK" events --cpu GenuineIntel-6-FE-1 | grep -q 'unknown model'
}

a_new_model_is_marked()
{
	"$TLBWALK" events --cpu AuthenticAMD-26-50-0 | grep -q 'zen6 .*one source'
}

zen_1_has_the_fills_and_the_walkers()
{
	json AuthenticAMD-23-1-2 '[.events[] | select(.sets | index("fills")) | .config] |
		index("0x485b") and index("0x0729")' &&
		json AuthenticAMD-23-1-2 '[.events[] | select(.sets == ["walkers"]) | .config] ==
			["0x0346", "0x0c46", "0x0f46"]'
}

csv_has_the_same_events()
{
	"$TLBWALK" events --cpu riscv --csv | tail -n +2 | cut -d, -f2 >names &&
		"$TLBWALK" events --cpu riscv --json | jq -r '.events[].name' | cmp - names
}

what_is_no_cpu_is_refused()
{
	local id

	for id in '' skylake 55 d0c GenuineIntel-6 GenuineIntel-6-55-4-1 AuthenticAMD-1a-2-0; do
		"$TLBWALK" events --cpu "$id" >out 2>err
		[ $? = 2 ] && [ ! -s out ] && grep -q 'as perf spells it' err || return
	done
}

the_support_matrix_is_current()
{
	support_matrix | diff "$TLBWALK_SRC/docs/cpus.md" - && return
	ktap_print_msg 'run "make support-matrix"'
	return 1
}

tests=(skylake_has_codes_and_sets each_kind_of_core_has_its_own_codes a_midr_is_an_arm_core
	an_unknown_model_is_told_so a_new_model_is_marked zen_1_has_the_fills_and_the_walkers
	csv_has_the_same_events what_is_no_cpu_is_refused the_support_matrix_is_current)
ktap_print_header
ktap_set_plan ${#tests[@]}
for test in "${tests[@]}"; do
	ktap_test_result "$test" "$test"
done
ktap_finished
