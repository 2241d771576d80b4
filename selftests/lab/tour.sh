# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# What make demo shows; it runs in the riscv64 guest.

set -e
hostname demo

say()
{
	printf '\n# %s\n' "$1"
}

show()
{
	printf '\n$ %s\n' "$1"
	eval "$1"
}

# start CGROUP COMMAND
start()
{
	mkdir -p "/sys/fs/cgroup/$1"
	sh -c "echo 0 >/sys/fs/cgroup/$1/cgroup.procs; $2" &
}

say "This CPU is QEMU's. The misses are true ones, but of the emulator's TLB, not of hardware."
say "Four workloads: scattered reads, a sequential scan, a spin, and a storm of short processes."
start shop/database "demo-load scattered"
start shop/reports "demo-load sequential"
start batch/spinner "demo-load spin"
wait

cd "$TLBWALK_MODULES"
show "insmod tlbwalk.ko"
start batch/storm "for i in \$(seq 10); do /bin/true; done"
wait
sleep 1

show "cat /sys/kernel/debug/tlbwalk/*"

start batch/storm "while :; do /bin/true; done"
show "tlbwalk ps -i 2 -l 6"
show "tlbwalk cgroups -i 2"

say "Which code is it? Sampling needs the emulator's one counter for the event, so it is borrowed."
echo 1 >/sys/fs/cgroup/batch/cgroup.kill
show "tlbwalk hot -F 250 -l 3 --pause-module -p $(pidof scattered) -d 2"

say "Try more with: selftests/lab/run riscv64 -- 'insmod \$TLBWALK_KO; tlbwalk cpus'"
