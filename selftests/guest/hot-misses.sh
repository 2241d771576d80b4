#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# tlbwalk hot on true misses of the emulator's TLB.

# shellcheck source=selftests/guest/lib/hot.sh
. "$TLBWALK_TESTS/lib/hot.sh"
cd "$(mktemp -d)" || exit
guilty='.source == "overflow", (.functions[0] | .function == "scattered_reads", .share_pct > 30)'

hot --json -F 250 -- hot-misses 30
check "the guilty function" "$guilty"
check "and its line" '.lines[0] | .function == "scattered_reads", (.file | endswith("hot-misses.c"))'

insmod "$TLBWALK_KO"
hot -- true
verify "it says when the module holds the event" refused 1 --pause-module
hot-misses 0 &
hot --json -F 250 --watch 0.01 --count 1 --interval 200ms --duration 1 --pause-module
check "from the module's counters to the function" "$guilty, \$all.trigger.pid == $!"

kill $!
rmmod tlbwalk
finish
