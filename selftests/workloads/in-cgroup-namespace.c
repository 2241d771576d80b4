// SPDX-License-Identifier: GPL-2.0-only
/* in-cgroup-namespace DIRECTORY COMMAND...: runs it with that cgroup as its root. */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#define ROOT	"/sys/fs/cgroup"

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "usage: in-cgroup-namespace DIRECTORY COMMAND...");
	if (write(openat(open(argv[1], O_PATH), "cgroup.procs", O_WRONLY), "0", 1) != 1)
		err(1, "%s", argv[1]);
	if (unshare(CLONE_NEWCGROUP | CLONE_NEWNS) ||
	    mount("", "/", "", MS_REC | MS_PRIVATE, NULL) || umount2(ROOT, MNT_DETACH) ||
	    mount("none", ROOT, "cgroup2", 0, NULL))
		err(1, "namespace");
	execvp(argv[2], argv + 2);
	err(127, "%s", argv[2]);
}
