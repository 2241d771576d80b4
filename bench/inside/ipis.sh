# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2119
# The interrupts that a read on CPU 0 sends to the other CPUs.

# shellcheck source=bench/inside/lib.sh
. "$(dirname "$0")/lib.sh"

READS=5
OTHERS=$(($(nproc) - 1))

calls_to_others()
{
	awk -v others=$OTHERS '/Function call/ { for (i = 0; i < others; i++) sum += $(3 + i) }
		END { print sum }' /proc/interrupts
}

per_read()
{
	before=$(calls_to_others)
	reader $READS /dev/tlbwalk >/dev/null
	calc "($(calls_to_others) - $before) / $READS" 1
}

load
# Waking a task on another CPU takes the same kind of interrupt, so keep RCU's thread on this one.
for pid in $$ $([ "$TLBWALK_GUEST" = here ] || pidof rcu_sched rcu_preempt cat); do
	taskset -p 1 "$pid" >/dev/null
done
echo "Function-call interrupts for one read, summed over the $OTHERS other CPUs"
row "all idle" "$(per_read)"
for cpu in $(seq $OTHERS); do
	taskset -c "$cpu" sh -c "echo 0 >$ROOT/cgroup.procs; while :; do :; done" &
done
until [ "$(wc -l <"$ROOT/cgroup.procs")" = $OTHERS ]; do
	sleep 0.1
done
row "each with a task that never switches" "$(per_read)"
