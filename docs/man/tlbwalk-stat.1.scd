tlbwalk-stat(1)

# NAME

tlbwalk-stat - count the TLB misses and page walks of one target

# SYNOPSIS

*tlbwalk stat* [_OPTION_]... [*-p* _PID_ | *-G* _CGROUP_ | *--* _COMMAND_...]

# DESCRIPTION

Counts every event that *tlbwalk events* lists for this CPU, derives the walk
shares, miss rates and cycles per walk, and ends with a verdict. It uses
*perf_event_open*(2) and needs no module. If _kernel.perf_event_paranoid_ lets
you count only user space, it does that and says so.

Counting ends with the target, after *--duration*, or at SIGINT, SIGTERM, SIGHUP
or SIGQUIT. A command gets the signal instead, and is counted until it ends.

For a command the text goes to standard error, as with *perf stat*. JSON and CSV
go to standard output, and the command's output then goes to standard error.

# OPTIONS

*-p*, *--pid* _PID_
	A process: all its threads, and the threads and processes that it starts.

*-G*, *--cgroup* _CGROUP_
	A cgroup of the v2 hierarchy, with those below it. _/_ is the whole machine.

*-d*, *--duration* _TIME_
	Stop after so long, and send a command SIGTERM.

*-e*, *--events* _NAME_:_TYPE_:_CONFIG_[:u|:k],...
	Count up to eight events of your own instead, as with the module's
	*events=*. Events with the names of columns give the same figures.

*--split*
	Count user space and the kernel apart. This takes twice the counters.

*--pause-module*
	Disable the module while counting; needs root. See BORROWING.

*-o*, *--output* _FILE_
	Append the report to _FILE_, and leave a command's streams alone.

*--json*, *--csv*
	A row for each count and figure, with _pmu_, _mode_ (all, user or kernel),
	_name_, _value_, _counted_pct_, _state_, _raw_ (the count before scaling)
	and _group_. JSON has them under _results_, beside _verdict_.

# READING THE REPORT

Each kind of core has its own section. The sides of a ratio always come from one
group of events. When groups take turns on the counters, COUNTED% is the part of
the target's time that each had. A count is then scaled up and marked *~*. A
figure is marked *\** and holds for that part. For exact counts, name a few
events with *--events*.

A count is absent, and not 0, in these states:

*starved*
	Pinned events of the module or of others leave no counter.

*stuck*
	It read 0, and it or another event did not move in a test before the run.
	On RISC-V, where a second user of an event reads 0, every 0 is stuck.

*unsupported*
	The kernel refuses it.

*not counted*
	The target did not run, or ended before the group's turn.

Walks _started_ include those that were aborted. Walks _completed_ include those
for speculative accesses. Misses _retired_ include neither, so only they, over
retired accesses, give a miss rate. They are left out on Sandy Bridge to Haswell
with SMT on, where counting them disturbs the sibling's counters.

The verdict is _ignore_ under 1% of cycles, _watch_ up to 5% and _candidate_
above. It is _unclear_ if an estimated range lies on both sides of 5%, and
_unknown_ without a share. Sections weigh by their cycles.

# BORROWING

With *--pause-module* the module is disabled for as long as the tool holds
_/dev/tlbwalk_ open, so it counts again however the tool ends, even by SIGKILL.
Of several borrowers the last gives the counters back, and a module that was
disabled stays disabled. It cannot be unloaded meanwhile.

# EXIT STATUS

A command's own, as a shell reports it: 126 or 127 if it cannot be run, 128 plus
the number of a signal that ended it, but 0 if *--duration* did. Otherwise 0, 1
if nothing can be counted, or 2 for a mistake in the options.

# SEE ALSO

*tlbwalk*(1), *tlbwalk-calibrate*(1), *tlbwalk-hot*(1), *tlbwalk-try*(1)
