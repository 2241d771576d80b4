tlbwalk-top(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

tlbwalk-top - watch the page walks of processes, cgroups and CPUs

# SYNOPSIS

*tlbwalk* [*top*] [_option_]...

# DESCRIPTION

The head of the screen has the machine's walk share and its history, one
character an interval, scaled to the peak. Without a share, it has the rate of
the count that rankings go by.

The bar of a row is its share, on the scale that the heading gives: yellow from
1% and red above 5%. Without a share, it is the row's part of the host's count.
Columns that do not fit are left out, from the right, except the sorted one.

Until the first interval has passed, the screen shows the totals since the
module was loaded. If the module goes, the last table stays, with the cause
under it, until the module returns.

# OPTIONS

*--interval*, *--total*, *--from*, *--sort*, *--reverse*, *--pid*, *--name*,
*--cgroup* and *--all* are as in *tlbwalk-ps*(1). *--sort*, *--reverse* and
*--name* apply to the table of processes.

A recording plays at one table a second, or faster if *--interval* is shorter,
and stays on its last table.

# KEYS

*1*, *2*, *3*, *Tab*
	Processes, the tree of cgroups, CPUs.

*Up*, *Down*, *k*, *j*, *PgUp*, *PgDn*, *Home*, *End*
	Move the cursor. It then stays with its row, until *Home*.

*Left*, *Right*
	Fold and unfold a cgroup.

*Enter*, *Esc*
	Step from a cgroup into the processes of its subtree, and back.

*<*, *>*, *r*
	Sort by the column before or after; sort the other way.

*/*
	Filter by name. *Esc* clears the filter.

*a*, *t*
	Switch *--all* and *--total*.

*Space*, *n*
	Pause and resume; pause and go one interval on.

*h*, *H*
	Run *tlbwalk-hot*(1) on the process or cgroup for five seconds. *H* adds
	*--pause-module*.

*?*, *q*
	Help; quit.

# SEE ALSO

*tlbwalk*(1), *tlbwalk-ps*(1), *tlbwalk-record*(1)
