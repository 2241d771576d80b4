tlbwalk-cgroups(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

tlbwalk-cgroups - rank services, pods and containers by their page walks

# SYNOPSIS

*tlbwalk cgroups* [_option_]...

# DESCRIPTION

Prints a row for each cgroup that counted anything over an interval. A row covers
the cgroup's subtree, with children that have been removed, so */* is the host.
A removed cgroup has no row. *[untracked]* is work that the module had no room
to place. Paths are the host's, also inside a cgroup namespace.

It fails on a host without cgroup v2.

# OPTIONS

Options and figures are as in *tlbwalk-ps*(1), and:

*--own*
	Count only the tasks in each cgroup itself, so that parents do not head
	the ranking. Idle CPUs count for */*.

*--depth* _n_
	Go at most _n_ levels below the root, or below *--cgroup*.

*-p*, *--pid* _pid_[,_pid_]...
	Show the cgroups of these processes.

*--name* _text_
	Looks in the path, the name and the pod's UID.

# COLUMNS

*path*, *id*
	The path from the root, and the inode number of the cgroup's directory.

*unit*, *pod_uid*, *container_id*
	The innermost systemd unit, Kubernetes pod and container in the path. The
	layouts of containerd, CRI-O, Docker and Podman are known. A static pod
	has the hash of its configuration in place of its UID.

*name*
	The shortest way to say it: _nginx.service_, _pod:1a2b3c4d_,
	_pod:1a2b3c4d/0123456789ab_ or _container:0123456789ab_, then any rest of
	the path. Unlike the path, it need not be unique. The names of pods and
	containers are not in their paths, so they are not shown.

# EXAMPLES

```
tlbwalk cgroups --own -l 10
tlbwalk cgroups -G system.slice --depth 1 -o walk_pct,name
tlbwalk cgroups -i 1m -n 0 --json
```

# SEE ALSO

*tlbwalk*(1), *tlbwalk-ps*(1), *tlbwalk-export*(1)
