tlbwalk-advise(1)

# NAME

tlbwalk-advise - rank where huge pages would pay, with the next step for each

# SYNOPSIS

*tlbwalk advise* [_OPTION_]...

# DESCRIPTION

Lists processes, then cgroups, by walk cost against their memory on small pages.
It needs the module, and root to read the memory of others. It changes nothing.

COST is the count that rankings go by, for data and fetches together. SCORE is
the cost a second for each GiB on small pages. MAY ADD is the most memory that
the step could cost, if every touched huge page filled. Rows that huge pages
cannot help come last, and those with a walk share under 1% are left out.

A cgroup stands for its own tasks, without those below it. Its memory is that of
up to 256 of its processes: anonymous memory added up, and of files and shared
memory the largest. Memory is read only for the costliest, four for each row
shown, since reading _/proc/PID/smaps_ holds up that process's *mmap*(2) calls.

# STEPS

*already-huge*
	Nine tenths are on huge pages, so asking for them will not help.

*too-small*
	It has under 1,024 small pages, or less code than one huge page.

*code*
	Fetches walk more than data does.

*shared-memory*, *file*
	Most of its small pages are shared memory, or mapped from files.

*thp-mode*
	Transparent huge pages are off.

*allocator*, *madvise*
	The mode is _madvise_, and nothing asks. The advice names the setting of
	the JVM, jemalloc or glibc if the process maps one of them.

*opted-out*
	It uses MADV_NOHUGEPAGE or PR_SET_THP_DISABLE.

*scattered*
	Its mappings have no room for a huge page.

*fragmentation*, *collapse*
	It may have huge pages, and too few or enough are free.

*unknown*
	Its memory cannot be read, as from inside a PID namespace.

# OPTIONS

*-d*, *--duration* _TIME_
	Count for so long; 2 seconds by default.

*--total*
	Use the counts since the module was loaded.

*-l*, *--limit* _NUMBER_
	Show so many processes, and so many cgroups; 10 by default.

*--json*, *--csv*
	The same rows, each with its _advice_ and a _command_ for bash. With an
	estimate, _walk_low_pct_ and _walk_pct_ are the ends of its range.

# SEE ALSO

*tlbwalk*(1), *tlbwalk-hot*(1), *tlbwalk-try*(1)
