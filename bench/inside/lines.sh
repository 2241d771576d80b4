# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2119
# Switches for ../lines.c to watch; it prints the rows when the guest ends.

# shellcheck source=bench/inside/lib.sh
. "$(dirname "$0")/lib.sh"

start_pair across "$ROOT/a" "$ROOT/b"
start_pair threads "$ROOT/a"
load
# Enough of them to drown the visits that loading makes.
for _ in $(seq 20); do
	switch_time across
	switch_time threads
done >/dev/null
echo "What the probe touches, in 64-byte lines and 4 KiB pages, without its stack"
echo "(the longer path is across cgroups, the shorter between threads)"
