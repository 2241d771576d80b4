# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# Drives the test PMU; selftests/modules/fake_pmu_controls.h describes its parameters.

FAKE_PMU=/sys/module/fake_pmu/parameters
FAKE_PMU_LOG=/sys/kernel/debug/fake_pmu_log

# fake_set PARAMETER VALUE
fake_set() {
	echo "$2" >"$FAKE_PMU/$1"
}

# fake_add CODE N [CODE N]...: this shell causes those events, on the CPU that it is on.
fake_add() {
	while [ $# -gt 0 ]; do
		fake_set add "$1 $2" || return
		shift 2
	done
}

# fake_load_tlbwalk [PARAMETER]...: counters move during the module's check at load, and no longer.
fake_load_tlbwalk() {
	echo >"$FAKE_PMU_LOG"
	fake_set tick 1
	insmod "$TLBWALK_KO" "$@"
	set -- $?
	fake_set tick 0
	return "$1"
}
