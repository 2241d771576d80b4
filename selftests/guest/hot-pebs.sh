#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# What tlbwalk hot asks of the test PMU, as an Alder Lake with both kinds of core.
# shellcheck disable=SC2016

# shellcheck source=selftests/guest/lib/hot.sh
. "$TLBWALK_TESTS/lib/hot.sh"
# shellcheck source=selftests/guest/lib/fake_pmu.sh
. "$TLBWALK_TESTS/lib/fake_pmu.sh"
cd "$(mktemp -d)" || exit

# asked_on_both PRECISE: for loads and stores, with an address and an adaptive period.
asked_on_both() {
	for pmu in cpu_core cpu_atom; do
		for config in 0x11d0 0x12d0; do
			grep -q "pmu=$pmu .*config=$config .*precise_ip=$1 freq=1 .*sample_type=0x10f " \
				"$FAKE_PMU_LOG" || return
		done
	done
}

fake_set tick 1
hot --json -- true
check "PEBS for data, counter overflow for fetches" \
	'.source == "pebs", .events == ["load_retired_misses", "store_retired_misses"],
	($all.profiles[1] | .source == "overflow", .events == ["fetch_walks"])'
verify "exact, on each kind of core" asked_on_both 2

fake_set max_precise 1
hot -- true
verify "one instruction late, if that is all there is" asked_on_both 1

fake_set max_precise 0
hot --json -- true
check "without PEBS, counter overflow" \
	'.source == "overflow", .events == ["load_walks", "store_walks"], .mappings == null'

fake_set counters 1
fake_set fixed 0
fake_load_tlbwalk events=load_walks:4:0xe12
fake_set tick 1
hot -- true
verify "it says when the module holds the counters" refused 1 --pause-module
hot --pause-module -- cat /sys/kernel/tlbwalk/enabled
verify "--pause-module borrows them" test $status = 0 -a "$(head -n 1 out)" = 0
verify "and gives them back" grep -q '^load_walks .* ok ' /sys/kernel/debug/tlbwalk/events

rmmod tlbwalk
fake_set counters 4
fake_set fixed 1
fake_set tick 0
finish
