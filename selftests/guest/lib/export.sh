# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# For the tests of the exporter and the packages, in guests and on the host

# run_cases FUNCTION...: each is a test, in a subshell that stops at its first failure.
run_cases() {
	ktap_print_header
	ktap_set_plan $#
	for case_name; do
		(
			set -e
			"$case_name"
		)
		ktap_test_result "$case_name" test $? = 0
	done
	ktap_finished
}

# same ACTUAL EXPECTED
same() {
	[ "$1" != "$2" ] || return 0
	printf '%s\n' 'got:' "$1" 'expected:' "$2" | sed 's/^/# /'
	return 1
}

# fails COMMAND...: unlike "!", this stops a test.
fails() {
	"$@" || return 0
	echo "# should have failed: $*"
	return 1
}

# eventually COMMAND...
eventually() {
	give_up=$(($(date +%s) + 120))
	while [ "$(date +%s)" -lt "$give_up" ]; do
		! "$@" >/dev/null 2>&1 || return 0
		sleep 0.1
	done
	echo "# gave up on: $*"
	"$@"
}

# value SERIES [FILE]: with its labels as the exporter writes them
value() {
	SERIES="$1 " awk 'index($0, ENVIRON["SERIES"]) == 1 { print $NF }' "${2:--}"
}

# background LOG COMMAND...: it ends with the test. Sets $pid.
background() {
	log=$1
	shift
	: >"$log"
	"$@" >>"$log" 2>&1 &
	pid=$!
	started="${started:-} $pid"
	trap 'kill $started 2>/dev/null || true; wait' EXIT
}

# start_exporter [OPTION]...: on a free port of the loopback. Sets $pid and $address.
start_exporter() {
	background "exporter${pid:-}.log" "$TLBWALK" export --listen 0 "$@"
	eventually grep -q serving "$log"
	address=$(sed -n 's|.*serving http://\(.*\)/metrics|\1|p' "$log")
	[ "$address" ]
}
