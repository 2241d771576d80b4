#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# tlbwalk hot with page faults as the event, whose number and places the workload knows.
# shellcheck disable=SC2016

# shellcheck source=selftests/guest/lib/hot.sh
. "$TLBWALK_TESTS/lib/hot.sh"
cd "$(mktemp -d)" || exit

# PREEMPT_RT has no transparent huge pages, and hot must then find none.
huge_bytes=0 huge_kind=small
if [ -d /sys/kernel/mm/transparent_hugepage ]; then
	echo madvise >/sys/kernel/mm/transparent_hugepage/enabled
	echo 0 >/sys/kernel/mm/transparent_hugepage/khugepaged/max_ptes_none
	huge_bytes=2097152 huge_kind=huge
fi
hot-faults await=go anon heap file=data huge moved mark=finished await=end >steps &
in_background -p $!
touch go
await finished
kill -INT "$tool"
wait "$tool"
status=$?
touch end
cat steps >>err
verify "Ctrl-C prints what it has" test $status = 0 -a -s out
check "an anonymous mapping and its heat" "at(\"$(address anon)\") |
	.samples == 640, .size == 16777216, .mapping == \"[anon]\", .heat == \"_@___:__\",
	.resident == 640 * 4096, .huge == 0"
# Without huge pages, a region of the step "huge" ties for the first place.
check "its two regions" "(.regions[0] | .samples == 512,
	.start == \"$(address anon 1)\" or $huge_bytes == 0),
	any(.regions[]; .start == \"$(address anon 1)\" and .samples == 512),
	(.regions[] | select(.start == \"$(address anon 5)\") | .samples == 128)"
check "the heap" '[.mappings[] | select(.mapping == "[heap]") | .samples] | add | near(300; 2)'
check "a file" "at(\"$(address file)\") | .samples == 200, .mapping == \"$PWD/data\""
check "a mapping that is partly on huge pages" "at(\"$(address huge)\") |
	.huge == $huge_bytes, .resident == 2097152 + 16 * 4096"
check "which of its regions is" "(.regions[] | select(.start == \"$(address huge)\") |
	.pages == \"small\"),
	(.regions[] | select(.start == \"$(address huge 2)\") | .pages == \"$huge_kind\")"
check "memory that mremap() moved" "at(\"$(address moved)\") | .samples == 100, .size == 2097152"
check "every table adds up" '.samples as $total |
	(.functions, .lines, .mappings, .regions) | (map(.samples) | add) == $total'

every_fault -- hot-faults thread fork anon
check "threads and children" 'samples("touch_anon") == 1280,
	([.mappings[] | select(.samples == 640) | .pid] | unique | length) == 2'

hot --json --events faults:1:2 -- hot-faults anon
check "a short run reports, with the adaptive period" '.functions[0].function == "touch_anon"'
hot --json --events faults:1:2 -F 200 -- hot-faults mix=40
check "samples weigh as much as their period" '.samples < .weight / 3, (.weight | near(20480; 6000))'

hot --json --events clock:1:0:k -- hot-faults mix=20
check "kernel functions, and no mappings without an address" '.mappings == null,
	(.functions[0] | .object == "[kernel]", .function != null)'

echo +pids >/sys/fs/cgroup/cgroup.subtree_control
mkdir -p /sys/fs/cgroup/hot/inner
in_background -G /hot/
hot-faults heap >/dev/null
sh -c 'echo $$ >/sys/fs/cgroup/hot/inner/cgroup.procs; exec hot-faults anon' >/dev/null
kill -TERM "$tool"
wait "$tool"
check "a cgroup, and nothing outside it" 'samples("touch_anon") == 640, samples("touch_heap") == 0'

in_background
hot-faults anon >/dev/null
kill -INT "$tool"
wait "$tool"
check "the whole machine" 'samples("touch_anon") == 640'

# Inside, the path leads to another program, and the PID of the perf map is 1.
mkdir /inside
cp "$(which hot-misses)" /inside/program
in_background -- unshare -mpf sh -c "mount -t tmpfs none /inside && cp $(which hot-faults) \
	/inside/program && mount -t tmpfs none /tmp && \
	exec /inside/program anon jit=inside await=seen"
eventually sh -c "ls -l /proc/$tool/fd | grep -q ' /tmp$'"
touch seen
wait "$tool"
check "a container that has ended, with its own files and perf map" \
	'samples("touch_anon") == 640, samples("inside") == 150'

# The kernel gives both programs PID 0 there, and without randomization the same addresses.
echo 0 >/proc/sys/kernel/randomize_va_space
hot-faults await=outside anon >/dev/null &
first=$!
unshare -pfm --mount-proc tlbwalk hot --json --events faults:1:2 --period 1 >out 2>err &
eventually pidof tlbwalk >/dev/null
tool=$(pidof tlbwalk)
eventually is_sampling "$tool"
stat-work log=outside sleep=1000
wait $first
kill -TERM "$tool"
wait $!
echo 2 >/proc/sys/kernel/randomize_va_space
check "processes outside the PID namespace are not mixed up" \
	'(.functions[0] | .samples >= 640, .object == "[unknown]"),
	(.mappings[0] | .samples >= 640, .pid == null, .mapping == "[unknown]")'

in_background -- hot-faults await=full mix=200 mark=finished
kill -STOP "$tool"
touch full
await finished
kill -CONT "$tool"
wait "$tool"
check "lost samples are counted to the last" '.lost > 0, (.samples + .lost | near(102500; 100))'

chmod 777 .
echo 2 >/proc/sys/kernel/perf_event_paranoid
su nobody -c "ulimit -l 0; $TLBWALK hot --json --events faults:1:2 --period 1 -- \
	$(which hot-faults) thread" >out 2>err
check "without privileges, and with little memory to lock" '$all.user_only, samples("touch_anon") == 640'

every_fault -- sh -c 'echo noise; exit 7'
verify "the command's status, and JSON without its output" test $status = 7 -a "$(holds true)" = true
hot --events faults:1:2 -- /no/such/program
verify "a command that cannot run" refused 127 "cannot run"
unshare -pf tlbwalk hot --events faults:1:2 -- true >out 2>err
status=$?
verify "a /proc that shows other processes" refused 1 "mount -t proc"
hot -- true
verify "no PMU" refused 1 "no PMU"

echo 100 >/proc/sys/kernel/perf_event_max_sample_rate
hot --json --events clock:1:0 --period 1000000 -- hot-faults mix=4
check "throttling is reported" '.throttled > 0'

finish
