#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# make validate must pass a right event, and fail each way in which a code can be wrong.

. "$KTAP_HELPERS"

# The verdict and the column, then counts for each access: load store fetch huge hit perf ours
cases=(
	'ok load_walks 0.99 0.00 0.00 0.00 0.00 0.98 0.99'
	'ok data_walks 0.97 0.98 0.03 0.00 0.00 0.97 0.97'
	'ok store_walk_cycles 0.01 48.0 0.20 - 0.00 51.0 48.0'
	'ok load_walks_2m 0.00 0.00 0.00 0.00 0.00 0.00 0.00'
	'seen all_stlb_flushes 0.00 0.00 0.00 0.00 0.00 0.00 0.00'
	'FAIL load_walks 0.00 0.00 0.00 0.00 0.00 0.00 0.00'
	'FAIL load_walks 45.0 0.00 0.00 0.00 0.00 45.0 45.0'
	'FAIL load_walks 0.99 0.99 0.00 0.00 0.00 0.99 0.99'
	'FAIL load_walks 0.99 0.00 0.00 0.99 0.00 0.99 0.99'
	'FAIL load_walks 0.99 0.00 0.00 0.00 0.00 0.50 0.99'
	'FAIL load_walks 0.99 0.00 0.00 0.00 0.00 - 0.99'
	'FAIL data_walks 0.99 0.00 0.00 0.00 0.00 0.99 0.99'
	'FAIL load_walk_cycles 0.99 0.00 0.00 0.00 0.00 0.99 0.99'
	'FAIL load_walks_2m 0.99 0.00 0.00 0.00 0.00 0.99 0.99'
	'FAIL all_stlb_flushes - - - - - 0.00 -'
)

ktap_print_header
ktap_set_plan ${#cases[@]}
for case in "${cases[@]}"; do
	read -r verdict _ < <(awk -f "$TLBWALK_SRC/selftests/validate/judge.awk" <<<"${case#* }")
	ktap_test_result "${case// /_}" test "$verdict" = "${case%% *}"
done
ktap_finished
