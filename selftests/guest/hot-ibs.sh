#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# tlbwalk hot against the test IBS PMUs, on Zen 3 (family 25) or Zen 5 (family 26).
# shellcheck disable=SC2016

# shellcheck source=selftests/guest/lib/hot.sh
. "$TLBWALK_TESTS/lib/hot.sh"
# shellcheck source=selftests/guest/lib/fake_pmu.sh
. "$TLBWALK_TESTS/lib/fake_pmu.sh"
cd "$(mktemp -d)" || exit
export TLBWALK_STATE_DIR="$PWD/state"

# Page size 1 is 16 KiB in a fetch on Zen 3 (erratum 1347), and Zen 5 has a capability more.
if grep -q 'family.*: 26' /proc/cpuinfo; then
	caps=$((0xfff | 1 << 19)) fetch_page=2m without_physical=0
else
	caps=0x3ff fetch_page=16k without_physical=7
fi

load=$((1 | 1 << 17 | 1 << 18))
miss=$((load | 1 << 2 | 1 << 3))
fetch_miss=$((1 << 49 | 1 << 52 | 1 << 53 | 1 << 55 | 1 << 56))

# op SITE COUNT PERIOD DATA3 LATENCY [DATA]; the latency of the cache miss is there to mislead.
op() {
	echo "op,$1,$2,$3,$caps,$(($4 | $5 << 48 | 999 << 32)),${6:-0}"
}

# Misses of 40 cycles with a weight of 300,000, and of 120 with 100,000: the mean is 60.
known="$(op 0 100 3000 $miss 40) $(op 1 100 1000 $((miss | 1 << 4)) 120)
	$(op 2 500 1000 $load 0) $(op 2 50 1000 $((load | 1 << 2)) 7)
	fetch,2,40,100,$caps,$((fetch_miss | 888 << 32)),25 fetch,0,9,100,$caps,$((1 << 49)),0"
counts="echo 0xf045 5000 >$FAKE_PMU/add; echo cycles 3000000 >$FAKE_PMU/add"

hot --json --no-store -- sh -c "$counts; hot-ibs $(echo "$known" | xargs)"
check "IBS is chosen, and only misses of the last TLB count" \
	'.source == "ibs", .events == ["ibs_op"], .taken == 750, .samples == 200'
check "functions by weight, with their latency" \
	'[.functions[] | .function, .share_pct, .latency] == ["site_0", 75, 40, "site_1", 25, 120]'
check "regions and page sizes" '[.regions[].start] == ["0x1000000000", "0x1000200000"],
	.page_size_pct["4k"] == 75, .page_size_pct["2m"] == 25'
# As good as 160 equal samples, with a deviation of 34.75: the interval is 60 +- 5.43.
check "walks times the mean latency, with an interval" '.estimate | .mean == 60, .samples == 200,
	(.low | near(54.57; 0.1)), (.high | near(65.43; 0.1)), .walks == 5000,
	.walk_cycles == 300000, (.walk_low_pct | near(9.095; 0.02))'
check "fetches" "\$all.profiles[1] | .events == [\"ibs_fetch\"], .samples == 40,
	.functions[0].function == \"site_2\", .estimate.mean == 25,
	.page_size_pct[\"$fetch_page\"] == 100, (.mappings[0].mapping | endswith(\"hot-ibs\"))"
verify "--no-store" test ! -e state

hot -- sh -c "$counts; hot-ibs $(echo "$known" | xargs)"
verify "the estimate in text" grep -q '5000 walks x 60.0 = ~300k walk cycles, ~9.1% to ~10.9%' out

fake_load_tlbwalk
sh -c "$counts; tlbwalk ps --total --json >out 2>err"
verify "ps uses the stored latency" jq -e \
	'.processes | map(select(.walks == 5000))[0].walk_low_pct | . > 9.07 and . < 9.12' out
rmmod tlbwalk

hot --json -- hot-ibs "$(op 0 29 1000 $miss 500)"
check "too few samples give no estimate" '.samples == 29, .estimate == null'
verify "and leave the stored one alone" grep -q '^mean 60' state/*.ibs

hot --json -- hot-ibs "$(op 0 30 1000 $miss 50)"
verify "one command does not replace the host's latency" grep -q '^mean 60' state/*.ibs
check "a counter that stood still gives no walk cycles" '.estimate | .mean == 50, .walk_cycles == null'

hot --json -- hot-ibs "$(op 0 7 1000 $((miss & ~(1 << 18))) 50)"
check "a miss without a physical address is valid only before Zen 5" \
	".taken == 7, .samples == $without_physical, .page_size_pct == null"

hot --json -- hot-ibs "$(op 0 5 1000 $miss 50 $((1 << 38)))" "$(op 1 3 1000 $((miss & ~(1 << 17))) 50)"
check "addresses that are not valid are not used" \
	'[.functions[].function] == [null, "site_1"], [.regions[].samples] == [5]'

# On Linux 6.1, IBS takes samples of every task, and the tool has to sort them out.
ours="hot-ibs $(op 0 11 1000 $miss 50)"
theirs="hot-ibs $(op 1 13 1000 $miss 50)"
only_ours='.taken == 11, samples("site_0") == 11'

sh -c "hot-faults await=go; $ours" >/dev/null &
tlbwalk hot --json -p $! >out 2>err &
eventually is_sampling $!
$theirs
touch go
wait
check "a process, and no other" "$only_ours"

echo +pids >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/ibs
tlbwalk hot --json -G ibs >out 2>err &
eventually is_sampling $!
$theirs
mkdir /sys/fs/cgroup/ibs/later
sh -c "echo \$\$ >/sys/fs/cgroup/ibs/later/cgroup.procs; $ours"
kill -INT $!
wait
check "a cgroup, and no other" "$only_ours"

# on_everything LATENCY [WRAPPER]...: samples all that can be seen from the wrapper.
on_everything() {
	latency=$1
	shift
	"$@" tlbwalk hot --json >out 2>err &
	eventually is_sampling $!
	sh -c "echo \$\$ >/sys/fs/cgroup/ibs/cgroup.procs; hot-ibs $(op 0 30 1000 $miss "$latency")"
	kill -INT $!
	wait
}

on_everything 70 in-cgroup-namespace /sys/fs/cgroup/ibs
check "the root of a container does not replace the host's latency" \
	'.estimate | .mean == 70, (.stored | not)'
on_everything 80
verify "the whole host does" grep -q '^mean 80' state/*.ibs

echo 2 >/proc/sys/kernel/perf_event_paranoid
fake_set tick 1
su nobody -c "$TLBWALK hot --json -- true" >out 2>err
check "without privileges, counter overflow" '.source == "overflow", .events == ["data_walks"]'

finish
