# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# For the tests of the module's counters. A test is a function; any failing command ends it.

. "$KTAP_HELPERS"
. "$TLBWALK_TESTS/lib/fake_pmu.sh"

TABLES=/sys/kernel/debug/tlbwalk
CONTROL=/sys/kernel/tlbwalk
RIVALS=/tmp/rivals

# same ACTUAL EXPECTED
same() {
	[ "$1" = "$2" ] && return
	echo "# got '$1', expected '$2'"
	return 1
}

# cells TABLE KEY COLUMN...: of the rows whose first field is KEY, on one line
cells() {
	awk -v key="$2" -v names="$(shift 2 && echo "$*")" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; n = split(names, wanted); next }
		$1 == key || key == "*" { for (i = 1; i <= n; i++) line = line " " $at[wanted[i]] }
		END { print substr(line, 2) }' "$TABLES/$1"
}

summary() {
	awk -v key="$1" '$1 == key { print $2 }' $TABLES/summary
}

states() {
	cells events '*' state
}

all_are_ok() {
	states | grep -qxE 'ok( ok)*'
}

# eventually COMMAND...
eventually() {
	for _ in $(seq 600); do
		"$@" && return
		sleep 0.1
	done
	echo "# never came true: $*"
	return 1
}

# cause CPU CODE N [CODE N]...: in a new process on that CPU, whose PID it prints
cause() {
	# shellcheck disable=SC2016
	taskset -c "$1" sh -c '. lib/fake_pmu.sh && shift && fake_add "$@" && echo $$' sh "$@"
}

# set_online CPU 0|1
set_online() {
	echo "$2" >"/sys/devices/system/cpu/cpu$1/online"
}

# rival CPU N TYPE CONFIG
rival() {
	hold_counters "$@" >>$RIVALS
}

has_let_go() {
	[ -z "$(ls "/proc/$1/fd" 2>/dev/null)" ]
}

end_rivals() {
	[ -e $RIVALS ] || return 0
	while read -r pid; do
		kill "$pid"
		eventually has_let_go "$pid"
	done <$RIVALS
	rm $RIVALS
}

no_event_is_left() {
	[ "$(cat "$FAKE_PMU/live")" = 0 ]
}

tidy_up() {
	end_rivals
	[ ! -e $CONTROL ] || rmmod tlbwalk
	set_online 1 1
	[ -e "$FAKE_PMU" ] || return 0
	fake_set stuck ''
	fake_set fail ''
	fake_set fail_nth 0
	fake_set counters "$fake_counters"
	fake_set fixed "$fake_fixed"
	eventually no_event_is_left
}

# run_tests FUNCTION...
run_tests() {
	fake_counters=$(cat "$FAKE_PMU/counters" 2>/dev/null)
	fake_fixed=$(cat "$FAKE_PMU/fixed" 2>/dev/null)
	ktap_print_header
	ktap_set_plan $#
	for test; do
		(set -e; "$test")
		status=$?
		[ $status = 0 ] || sed 's/^/# /' $TABLES/events $TABLES/cpus
		tidy_up || status=1
		ktap_test_result "$test" [ $status = 0 ]
	done
	ktap_finished
}
