#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What all commands share: help, manual pages, completion, statuses and failed writes.

# shellcheck source=selftests/guest/lib/expect.sh
. "$TLBWALK_SRC/selftests/guest/lib/expect.sh"
# shellcheck source=tools/tlbwalk.bash
. "$TLBWALK_SRC/tools/tlbwalk.bash"

# What completion offers for the last of these words
offers() {
	COMP_WORDS=(tlbwalk "$@") COMP_CWORD=$#
	_tlbwalk tlbwalk "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}

expect "--version" "tlbwalk $(cat "$TLBWALK_SRC/VERSION")" "$(tlbwalk --version)"
for command in $(offers ''); do
	help=$(tlbwalk "$command" --help)
	expect_text "$command --help has examples" $'\nExamples:\n' "$help"
	missing=
	grep -q "tlbwalk-$command" "$TLBWALK_SRC/docs/man/tlbwalk.1.scd" || missing=tlbwalk.1
	page=$(cat "$TLBWALK_SRC/docs/man/tlbwalk-$command.1.scd")
	[[ $page == *'as in *tlbwalk-ps*'* ]] && page+=$(cat "$TLBWALK_SRC/docs/man/tlbwalk-ps.1.scd")
	for option in $(offers "$command" --); do
		[[ $option == --help || $page == *"$option"* ]] || missing+=" $option"
	done
	expect "$command is in the manual, with every option" "" "$missing"
done

expect "completion of commands" "cgroups" "$(offers cg)"
expect "completion of options" "--cgroup --columns --count --csv" "$(offers ps --c)"
expect_text "completion of PIDs" "$$" "$(offers ps -p $$)"
expect "no options in place of a value" "" "$(offers ps --limit '')"

expect_exit "an unknown command" 2 "unknown command 'p'" tlbwalk p
expect_exit "an unknown option" 2 "Try 'tlbwalk ps --help'" tlbwalk ps --frobnicate
expect_exit "an unknown letter" 2 "unknown option '-Z'" tlbwalk ps -tZ
expect_exit "also after a long option" 2 "unknown option '-Z'" tlbwalk ps --sort=pid -Zt
expect_exit "a missing value" 2 "'-i' needs a value" tlbwalk ps -i
expect_exit "a needless value" 2 "takes no value" tlbwalk ps --total=1
expect_exit "a stray argument, escaped" 2 "argument 'a\\033b'" tlbwalk ps $'a\033b'
expect_exit "two formats" 2 "one of --json and --csv" tlbwalk ps --json --csv
for value in 0 -1 1,5 1e3 nan 5x 1.2.3 ''; do
	expect_exit "--interval '$value'" 2 "is not a time" tlbwalk ps -i "$value"
done
for value in 0 -1 1.5 99999999 18446744073709551617 ''; do
	expect_exit "--pid '$value'" 2 "is not a PID" tlbwalk ps -p "$value"
done
expect_exit "a path above the root" 2 "not the path of a cgroup" tlbwalk ps -G /../a
expect_exit "top in a pipe" 2 "needs a terminal" tlbwalk top
expect_exit "record without a file" 2 "name the file" tlbwalk record

printf '%s\n' 'pmu cpu x x cycles' 'crowd 4000 0' snapshot 'churn 1' snapshot | mkrecording >recording
expect_text "options alone mean ps in a pipe" '"processes":' "$(tlbwalk --from recording --json -l 1)"
for format in --all --json --csv; do
	tlbwalk ps --from recording "$format" 2>errors | true
	(trap '' PIPE; tlbwalk ps --from recording "$format" 2>>errors | true)
	expect "a closed pipe is quiet with $format" "" "$(cat errors)"
	expect_exit "a full disk is not" 1 "No space left" \
		sh -c "tlbwalk ps --from recording $format >/dev/full"
done
expect_exit "nor for help" 1 "No space left" sh -c 'tlbwalk --help >/dev/full'

finish
