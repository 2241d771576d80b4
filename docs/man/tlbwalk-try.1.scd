tlbwalk-try(1)

# NAME

tlbwalk-try - time a command with and without huge pages

# SYNOPSIS

*tlbwalk try* [_OPTION_]... *--* _COMMAND_...

# DESCRIPTION

Runs the command in pairs, with and without transparent huge pages, and compares
elapsed time, CPU time, walks, peak memory and page faults. It needs no root and
no module, and a PMU only for the walks. No system setting changes.

The command runs 14 times by default, so it must be safe to repeat. Its standard
output is discarded. Its standard input is rewound for each run if it is a file,
and is otherwise empty.

Every run gets _glibc.malloc.hugetlb=1_ in GLIBC_TUNABLES (glibc 2.35 or later)
and _thp:always_ in MALLOC_CONF (jemalloc). In one run of each pair,
PR_SET_THP_DISABLE makes the kernel refuse. A program that maps its own memory
has to ask by itself, unless the mode is _always_: give a JVM
*-XX:+UseTransparentHugePages*, for example. Pages from hugetlbfs are the same in
both.

The first pair is not timed. It warms the caches, and shows in _/proc_ how much of
the memory of the command and its descendants is really on huge pages; a page that
several share counts once for each. If huge pages add less than a twentieth, the
verdict is _no-huge-pages_.

A change is the mean difference within pairs, with a 95% interval from Student's
t. It is _noise_ if the interval holds 0. Otherwise the verdict, from the elapsed
time, is _faster_ or _slower_. Peak memory is that of the largest single process,
and at least the few MiB that it had before *execve*(2).

# OPTIONS

*-r*, *--runs* _NUMBER_
	Timed runs of each kind, from 2 to 1000; 6 by default.

*-e*, *--events* _NAME_:_TYPE_:_CONFIG_[:u|:k]
	Count this event in place of walks.

*--pause-module*
	Borrow the module's counters, as *tlbwalk-stat*(1) does.

*--json*, *--csv*
	A row for each metric, in seconds, bytes or counts. JSON adds every run, and
	the _verdict_.

# EXIT STATUS

0 whatever the verdict. A run that fails ends the trial with its status. After a
signal the finished pairs are reported, and the status is 128 plus its number.

# SEE ALSO

*tlbwalk*(1), *tlbwalk-advise*(1), *tlbwalk-stat*(1)
