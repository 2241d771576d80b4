#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# tlbwalk hot --watch, with shells whose counts on the test PMU are known.
# shellcheck disable=SC2016

# shellcheck source=selftests/guest/lib/hot.sh
. "$TLBWALK_TESTS/lib/hot.sh"
# shellcheck source=selftests/guest/lib/fake_pmu.sh
. "$TLBWALK_TESTS/lib/fake_pmu.sh"
cd "$(mktemp -d)" || exit
quickly='--json --events clock:1:0 -F 200 --interval 200ms --duration 200ms'

# busy PART: causes PART events of code 1 for each 1000 of code 2.
busy() {
	while :; do
		fake_add 1 "$1" 2 1000
	done
}

# watch_with EVENTS ARGUMENT...
watch_with() {
	rmmod tlbwalk 2>/dev/null
	fake_load_tlbwalk "events=$1"
	shift
	# shellcheck disable=SC2086
	hot $quickly "$@"
}

# reported FILTER: of the array of all triggers.
reported() {
	jq -es "map(.trigger) | $1" out
}

hot --watch 5
verify "it needs the module" refused 1 modprobe

busy 300 &
worst=$!
busy 100 &
bad=$!
busy 10 &
good=$!
renice -n 10 -p $worst $bad $good
share=data_walk_cycles:4:1,cycles:4:2

watch_with $share --watch 20% --count 1
check "the process above the threshold is sampled" ".samples > 0, (\$all.trigger |
	.pid == $worst, .measure == \"walk_pct\", (.percent | near(30; 8)))"

watch_with $share --watch 5 --count 2
verify "one at a time, each once" reported "(map(.pid) | sort) == [$worst, $bad]"

rm out
# shellcheck disable=SC2086
tlbwalk hot $quickly --watch 20 >out 2>err &
eventually test -s out
# Time for the same process to be picked again, twice, by a watch with a short cool-down
# shellcheck disable=SC2086
tlbwalk hot $quickly --watch 20 --cooldown 1ms --count 3 >again 2>/dev/null
kill -INT $!
wait $!
verify "Ctrl-C ends it" test $? = 0
verify "nobody is sampled again while cooling down" reported 'length == 1'
mv again out
verify "but afterwards" reported "map(.pid) == [$worst, $worst, $worst]"

watch_with data_retired_misses:4:1,data_retired:4:2 --watch 20 --count 1
verify "a miss rate" reported ".[0] | .pid == $worst and .measure == \"miss_pct\""
watch_with all_walker_fills_dram:4:1,data_accesses:4:2 --watch 20 --count 1
verify "Zen's fills from DRAM" \
	reported ".[0] | .pid == $worst and .measure == \"dram_fills_per_access_pct\""
watch_with faults:1:2 --watch 20
verify "no measure" refused 1 "no walk share"

kill $worst $bad $good
rmmod tlbwalk
finish
