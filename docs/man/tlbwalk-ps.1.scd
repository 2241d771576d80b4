tlbwalk-ps(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

tlbwalk-ps - rank processes by their page walks

# SYNOPSIS

*tlbwalk ps* [_option_]...

# DESCRIPTION

Prints a row for each process that counted anything over an interval, also if
it ended meanwhile. Three rows are no process: *[idle]* is idle CPUs and the
interrupts that they served, *[exited]* is processes whose rows the module has
given up, and *[untracked]* is threads that it had no room for.

Rows are ranked by the first of these that was counted: walk cycles, walks or
TLB misses for data; the same with or for fetches; the first event. The line
above the table names the key. Lines under it explain any marks, which
*tlbwalk*(1) lists.

If the module was loaded anew within an interval, the table covers the time
since that load, and says so.

Inside a PID namespace the module's PIDs mean other processes. The column is
then called *host_pid*, and *--pid* is refused.

# OPTIONS

*-i*, *--interval* _time_
	The time that a table covers. The default is 1 s. In a recording, the
	default is from each snapshot to the next, and a longer time joins them.

*-n*, *--count* _n_
	Print _n_ tables, or with 0, tables without end. The default is 1, or all
	that a recording holds.

*-t*, *--total*
	Show the totals since the module was loaded. Of a recording, show those
	of its last snapshot; with *--count* or *--interval*, of each in turn.

*--from* _file_
	Read a recording from *tlbwalk-record*(1). *-* is standard input.

*-o*, *--columns* _list_
	Show these columns, separated by commas. A list that starts with *+* adds
	to the usual ones. An unknown name gets a list of all that there are.

*-s*, *--sort* _column_
	Sort by this column: figures fall, all else rises. Absent values come
	last, and ties go by rank.

*-r*, *--reverse*
	Sort the other way.

*-l*, *--limit* _n_
	Show only the first _n_ rows.

*-p*, *--pid* _pid_[,_pid_]...
	Show only these processes, even if they counted nothing. At most 4,096.

*--name* _text_
	Show only names that hold _text_, in any letter case.

*-G*, *--cgroup* _cgroup_
	Show only processes in this cgroup or below it. A name from the column
	*cgroup_name*, such as _nginx.service_, also works. A process is listed
	under the cgroup that its main thread is in at the end of the interval,
	with all its counts. It has none if that cgroup was gone at both ends.

*-a*, *--all*
	Also show rows that counted nothing.

*--json*
	Print one JSON document on one line for each table.

*--csv*
	Print comma-separated values, under one line of headings. Notes go to
	standard error.

# COLUMNS

A figure exists if the module was loaded with the events that it needs; only
*walk_pct* always does. A column can be named by its heading too, in any letter case.

_event_
	The count of each event that the module was loaded with. If its name is
	that of another column, it becomes *event.*_name_.

*walk_cycles*, *walks*, *tlb_misses*
	Counts for data: loads and stores together.

_count_*\_per_sec*, _count_*\_per_kcycle*, _count_*\_per_kinstr*
	Any of those counts for each second, thousand cycles or thousand
	instructions.

*walk_pct*
	The walk share: *walk_cycles* as a percentage of cycles. It can pass 100
	where loads and stores are counted apart, and is not clamped.
	*load_walk_pct*, *store_walk_pct*, *fetch_walk_pct* and *all_walk_pct* are
	the shares of one kind of access.

*walk_low_pct*, *walk_high_pct*
	The range of the estimated share, on CPUs that count walks but not their
	cycles. They exist once *tlbwalk-calibrate*(1) or *tlbwalk-hot*(1) has
	stored the cost of a walk for the snapshot's CPU model on this machine.

*walker_pct*
	Busy walkers as a percentage of cycles; walks that overlap count in full.

*cycles_per_walk*, *walk_latency*, *miss_pct*
	Walk cycles over walks; walker cycles over walks; and retired misses as a
	percentage of retired accesses. Each also has a *load\_*, *store\_* and
	*fetch\_* form.

*pid*, *comm*, *state*, *serial*
	The process. Its state is *live* or *exited*. Unlike a PID, a serial is
	never reused within one load of the module.

*cgroup*, *cgroup_id*, *cgroup_name*, *unit*, *pod_uid*, *container_id*
	Its cgroup: see *tlbwalk-cgroups*(1).

*time*, *duration_ns*, *sorted_by*
	The end of the interval in UTC, its length, and the key of the table.

# EXIT STATUS

As in *tlbwalk*(1). It is a failure if the cgroup of *--cgroup*, or every PID of
*--pid*, is unknown.

# EXAMPLES

```
tlbwalk ps -l 10
tlbwalk ps -G nginx.service -i 10
tlbwalk ps -s walk_pct -o +cgroup
tlbwalk ps -n 0 --json | jq -c '.processes[0]'
```

# SEE ALSO

*tlbwalk*(1), *tlbwalk-top*(1), *tlbwalk-hot*(1)
