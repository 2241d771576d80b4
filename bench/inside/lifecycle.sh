# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2119
# What the module adds to the life of a task, the switches in it included.

# shellcheck source=bench/inside/lib.sh
. "$(dirname "$0")/lib.sh"

time_of()
{
	on_one_cpu lifecycle $(($2 * EFFORT)) "$1" "$ROOT/a" "$ROOT/b"
}

# compare OPERATION ROUNDS KIND LABEL
compare()
{
	without=$(time_of "$1" "$2")
	load
	with=$(time_of "$1" "$2")
	rmmod tlbwalk
	row "$4" "$without" "$with" $((with - without))
	goal "$3" "$4: % added" "$(calc "100 * $with / $without - 100" 2)" "< 2" >>goals
}

mkdir "$ROOT/a" "$ROOT/b"
echo "A task's life ($UNIT)"
row "" without with added
compare fork 1500 must "fork, exit and wait"
compare exec 400 must "fork, exec, exit and wait"
compare thread 4000 aim "create and join a thread"
compare move 2000 aim "move to another cgroup"
insmod "$TLBWALK_MODULES/floor.ko" counters=0 moves=1
with=$(time_of move 2000)
rmmod floor
row "  the same with only an empty probe" "$without" "$with" $((with - without))
cat goals
exit $missed
