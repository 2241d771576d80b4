// SPDX-License-Identifier: GPL-2.0-only
#include "lib/replace.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* The temporary name lacks the file's suffix, so node_exporter passes over it. */
bool replacement_begin(struct replacement *new, const char *path)
{
	int fd;

	*new = (struct replacement){ .path = path, .temporary = xasprintf("%s.XXXXXX", path) };
	fd = mkostemp(new->temporary, O_CLOEXEC);
	if (fd < 0) {
		free(new->temporary);
		return false;
	}
	new->file = fdopen(fd, "w");
	if (!new->file)
		die("out of memory");
	return true;
}

bool replacement_finish(struct replacement *new, bool sync)
{
	int fd = fileno(new->file), error;
	/* Whatever the umask, as its readers are other users. The folder decides who they are. */
	bool written = !fflush(new->file) && !ferror(new->file) && !fchmod(fd, 0644) &&
		       !(sync && fsync(fd));

	written = !fclose(new->file) && written && !rename(new->temporary, new->path);
	error = errno;
	if (!written)
		unlink(new->temporary);
	free(new->temporary);
	errno = error;
	return written;
}
