#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The tables on a host that has only cgroup v1.

# shellcheck source=selftests/guest/lib/expect.sh
. "$TLBWALK_TESTS/lib/expect.sh"

insmod "$TLBWALK_KO" events=faults:1:2
expect_exit "there is no table of cgroups" 1 "cgroup v" tlbwalk cgroups
expect_exit "nor a filter" 1 "cgroup v" tlbwalk ps -G /
expect "processes show, and none is put in /" "[null]" \
	"$(tlbwalk ps --total --json | jq -c '[.processes[].cgroup] | unique')"
rmmod tlbwalk

finish
