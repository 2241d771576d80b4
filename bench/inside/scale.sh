# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2119
# How the costs grow with the depth and the number of cgroups, and with threads.

# shellcheck source=bench/inside/lib.sh
. "$(dirname "$0")/lib.sh"

# Several pairs, all older than the crowd, so that none is lucky in a hash table.
PAIRS="1 2 3 4 5 6 7 8"

mean_added()
{
	for pair in $PAIRS; do
		added "pair$pair"
		echo
	done | awk '{ sum += $1 } END { printf "%.0f", sum / NR }'
}

# irqs_off_during COMMAND...: the median of five runs.
irqs_off_during()
{
	on_one_cpu insmod "$TLBWALK_MODULES/irqs_off.ko"
	for _ in 1 2 3 4 5; do
		echo 0 >/sys/module/irqs_off/parameters/longest_ns
		on_one_cpu "$@" >/dev/null
		cat /sys/module/irqs_off/parameters/longest_ns
	done | sort -n | sed -n 3p
	rmmod irqs_off
}

# Sets the variables that it prints.
measure()
{
	switch=$(mean_added)
	device=$(reader 3 /dev/tlbwalk)
	text=$(reader 1 $DEBUGFS/cgroups)
	irqs_off=$(irqs_off_during reader 1 /dev/tlbwalk)
	delay=$(on_one_cpu reader 1 /dev/tlbwalk delay)
	row "$1" "$switch" "$device" "$text" "$irqs_off" "$(irqs_off_during sleep 0.03)" "$delay" \
		"$(awk '/^memory/ { print int($2 / 1024) }' $DEBUGFS/summary)"
}

percent_change()
{
	calc "100 * $2 / $1 - 100" 1 | tr -d -
}

deep=$(seq 30 | tr '\n' /)
start_pair deep "$ROOT/a/$deep" "$ROOT/b/$deep"
for pair in $PAIRS; do
	start_pair "pair$pair" "$ROOT" "$ROOT/a"
done
load

echo "Growth ($UNIT)"
row "" switch "device read" "text read" "IRQs off" "with no read" "CPU held" "module KiB"
at_depth=$(added deep)
row "depth 32" "$at_depth"
measure "depth 1 and 2; few cgroups and threads"
small_switch=$switch small_irqs_off=$irqs_off
crowd "$ROOT/pod" 1 1000 5
measure "1,000 cgroups, 5,000 threads"
medium_device=$device medium_text=$text
crowd "$ROOT/pod" 1001 10000 5
measure "10,000 cgroups, 50,000 threads"

goal must "switch: % change with depth" "$(percent_change "$small_switch" "$at_depth")" "<= 5"
goal must "switch: % change with cgroups and threads" \
	"$(percent_change "$small_switch" "$switch")" "<= 5"
goal must "device read: growth for ten times the rows" \
	"$(calc "$device / $medium_device" 1)" "<= 11"
goal must "text read: growth for ten times the rows" "$(calc "$text / $medium_text" 1)" "<= 11"
# The timer's period and a scheduler tick are the noise; one instruction a row would exceed it.
goal must "IRQs off: growth from the fewest rows to the most" \
	$((irqs_off - small_irqs_off)) "< 20000"
exit $missed
