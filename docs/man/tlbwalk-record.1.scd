tlbwalk-record(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

tlbwalk-record - keep snapshots in a file, to look at later or elsewhere

# SYNOPSIS

*tlbwalk record* [_option_]... _file_

# DESCRIPTION

Writes a snapshot at once and then after each interval, to _file_ or, for *-*,
to standard output. SIGINT, SIGTERM or SIGHUP makes it take a last one and end
with status 0. *--from* reads the file in *top*, *ps*, *cgroups*, *cpus* and
*export*, on any machine, without the module or root.

A recording names every process and cgroup on the host, so a new file has mode
0600. It is nothing but snapshots one after another: *cat /dev/tlbwalk >>*_file_
makes one too, and it compresses well. With four events, a snapshot takes 80
bytes for each process, and 88 and its name for each cgroup.

If the module goes, *record* warns once and carries on when it returns. It fails
if the module is still gone at the end. If the disk fills, it removes the
unfinished snapshot and fails.

# OPTIONS

*-i*, *--interval* _time_
	The time between snapshots. The default is 1 s.

*-n*, *--count* _n_
	Stop after _n_ snapshots. Two make one interval.

*-d*, *--duration* _time_
	Stop after this time, with a last snapshot.

*-f*, *--force*
	Replace _file_ if it exists. Without this, that is an error.

# READING A DAMAGED RECORDING

A recording that was cut off, or that ends in zeros after a crash, is read up to
its last whole snapshot, with a warning.

At any other damage, the reader goes on with the next whole snapshot, so it is
safe to append to a recording that was cut off. An interval then spans the gap.
At the end the reader names the first damaged snapshot and its fault, and fails.
A snapshot above 2 GiB counts as damaged.

The reader stops, and fails, at a format that is newer than it knows, and at a
snapshot that contradicts the one before, as when they are out of order.

The reader's memory does not grow with the length of a recording.

# EXAMPLES

```
tlbwalk record -i 10 -d 1h night.tlbwalk
tlbwalk top --from night.tlbwalk
tlbwalk record -d 1h - | zstd >night.zst
zstdcat night.zst | tlbwalk cgroups --from - -i 1h
```

# SEE ALSO

*tlbwalk*(1), *tlbwalk-ps*(1), *tlbwalk-top*(1)
