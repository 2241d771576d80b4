# SPDX-License-Identifier: GPL-2.0-only
# Judges one event. In: name, then its counts for each access of the workloads load, store,
# fetch, huge and hit, "-" if not counted; then perf's and our count on the same workload.
# The bounds are wide: they tell one event from another, and do not calibrate it.

function within(workload, low, high) {
	if (count[workload] == "-")
		return
	checked = 1
	if (count[workload] < low || count[workload] > high)
		faults = faults sprintf(" %s is not %g to %g;", workload, low, high)
}

function applies(workload) {
	return access == workload || access == "all" || (access == "data" && workload != "fetch")
}

# Moves so much with each access that misses, and hardly otherwise
function per_miss(low, high, noise,    i) {
	for (i = 1; i <= 3; i++)
		if (applies(workloads[i]))
			within(workloads[i], low, high)
		else if (workloads[i] != "fetch" && quantity != "tlb_misses")
			within(workloads[i], 0, noise)
	within("hit", 0, noise)
	if (quantity !~ /tlb_misses|tlb_stall/)
		within("huge", 0, noise)
}

{
	faults = checked = ""
	access = quantity = $1
	sub(/_.*/, "", access)
	sub(/^[a-z]*_/, "", quantity)
	split("load store fetch huge hit", workloads)
	for (i = 1; i <= 5; i++)
		count[workloads[i]] = $(i + 1)

	if ($1 == "cycles" || $1 == "instructions")
		within("hit", 1, 1000)
	else if (quantity ~ /^(walks|retired_misses|tlb_misses|l1_tlb_misses)$/)
		per_miss(0.7, 1.5, 0.05)
	else if (quantity == "walks_started")
		per_miss(0.7, 4, 0.05)
	else if (quantity ~ /^walks_(4k|small)$/)
		per_miss(0.1, 1.5, 0.05)
	else if (quantity ~ /^walks_(2m|1g|large)$/)
		per_miss(0, 0.05, 0.05)
	else if (quantity ~ /^(walk_cycles|walker_cycles|walk_stall_cycles|tlb_stall_cycles)$/)
		per_miss(4, 5000, 1)
	else if (quantity ~ /^(retired|accesses)$/)
		within(access == "store" ? "store" : "load", 0.9, 3)

	if ($2 == "-" || $3 == "-" || $4 == "-" || $6 == "-")
		faults = faults " not counted, or stuck;"
	if ($7 == "-")
		faults = faults " perf did not count it;"
	else if ($8 != "-" && ($8 < 0.85 * $7 - 0.02 || $8 > 1.15 * $7 + 0.02))
		faults = faults " perf differs;"
	sub(/;$/, "", faults)
	printf "%-5s %-30s %8s %8s %8s %8s %8s %8s %s\n", faults ? "FAIL" : checked ? "ok" : "seen",
		$1, $2, $3, $4, $5, $6, $7, faults
}
