# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# Assertions for shell tests, in guests and on the host. End a test with `finish`.

# shellcheck source=/dev/null
. "$KTAP_HELPERS"
ktap_print_header
nr_checks=0

# expect NAME WANTED GOT
expect() {
	nr_checks=$((nr_checks + 1))
	if [ "$2" = "$3" ]; then
		ktap_test_pass "$1"
	else
		printf 'wanted: %s\ngot:    %s\n' "$2" "$3" | sed 's/^/# /'
		ktap_test_fail "$1"
	fi
}

# expect_text NAME PART TEXT: TEXT holds PART.
expect_text() {
	case $3 in
	*"$2"*) expect "$1" "" "" ;;
	*) expect "$1" "...$2..." "$3" ;;
	esac
}

# expect_exit NAME STATUS PART COMMAND...: it ends with STATUS, and PART is in its standard error.
expect_exit() {
	_name=$1 _wanted=$2 _part=$3
	shift 3
	_message=$("$@" 2>&1 >/dev/null)
	_status=$?
	[ "$_status" = "$_wanted" ] || _part="status $_wanted, not $_status"
	expect_text "$_name" "$_part" "$_message"
}

# eventually COMMAND...: tries until it succeeds, for a minute or more.
eventually() {
	_tries=1200
	until "$@"; do
		_tries=$((_tries - 1))
		[ "$_tries" -gt 0 ] || return 1
		sleep 0.05
	done
}

# sleeps_in PID PATTERN: of a kernel function. Before Linux 5.16, wchan may read 0.
sleeps_in() {
	grep -qs "$2" "/proc/$1/wchan" "/proc/$1/stack"
}

finish() {
	ktap_set_plan "$nr_checks"
	ktap_finished
}
