// SPDX-License-Identifier: GPL-2.0-only
/*
 * A killed process cannot clean up, so a keeper process both disables the module
 * and enables it again. It waits for a word from the tool or for the tool's end,
 * which the kernel reports only after closing the tool's events.
 *
 * Keepers meet in one file. Each holds a shared lock while it borrows, and the
 * last to leave enables the module if the file is not empty. That means that a
 * keeper, and not the administrator, had disabled it.
 */
#include "perf/pause.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <poll.h>
#include <unistd.h>

#include "doctor/host.h"

#define MEETING_FILE	"/run/tlbwalk-pause.lock"

/* The bytes of that file that are locked */
enum { LOCK_TURN, LOCK_BORROWERS };
/* The keeper has these descriptors and no others. */
enum { FD_TOOL, FD_TOOL_END, FD_MEETING, NR_FDS };

static pid_t keeper;
static int keeper_socket;

static int lock(int command, short type, off_t byte)
{
	struct flock range = { .l_type = type, .l_start = byte, .l_len = 1 };

	return fcntl(FD_MEETING, command, &range);
}

static bool is_only_borrower(void)
{
	return !lock(F_OFD_SETLK, F_WRLCK, LOCK_BORROWERS);
}

/* Returns 0 or an errno. */
static int set_enabled(bool enabled)
{
	int fd = open(host_path(MODULE_ENABLED), O_WRONLY), error;

	if (fd < 0)
		return errno;
	error = write(fd, enabled ? "1" : "0", 1) < 0 ? errno : 0;
	close(fd);
	return error;
}

static int borrow(void)
{
	bool counting;

	if (lock(F_OFD_SETLKW, F_WRLCK, LOCK_TURN))
		return errno;
	counting = host_number(MODULE_ENABLED, 0);
	if ((is_only_borrower() || counting) && ftruncate(FD_MEETING, counting))
		return errno;
	if (lock(F_OFD_SETLK, F_RDLCK, LOCK_BORROWERS))
		return errno;
	return counting ? set_enabled(false) : 0;
}

static int give_back(void)
{
	int error = 0;

	lock(F_OFD_SETLKW, F_WRLCK, LOCK_TURN);
	if (is_only_borrower() && lseek(FD_MEETING, 0, SEEK_END) > 0)
		error = ftruncate(FD_MEETING, 0) ? errno : set_enabled(true);
	/* Both locks go at once, so that the next keeper does not count this one. */
	close(FD_MEETING);
	return error == ENOENT ? 0 : error;
}

static void __noreturn keep(int socket_fd, int end_fd, int meeting_fd)
{
	int fds[] = { [FD_TOOL] = socket_fd, [FD_TOOL_END] = end_fd, [FD_MEETING] = meeting_fd };
	struct pollfd tool[] = { { FD_TOOL, POLLIN }, { FD_TOOL_END, POLLIN } };
	sigset_t all;
	int error;
	char word;

	/* Out of reach of signals meant for the tool, by process group or by name */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, "counter-keeper");
	for (int i = 0; i < NR_FDS; i++)
		fds[i] = fcntl(fds[i], F_DUPFD, NR_FDS);
	for (int i = 0; i < NR_FDS; i++)
		dup2(fds[i], i);
	closefrom(NR_FDS);

	error = borrow();
	lock(F_OFD_SETLK, F_UNLCK, LOCK_TURN);
	send(FD_TOOL, &error, sizeof(error), MSG_NOSIGNAL);
	while (!tool[1].revents) {
		if (poll(tool, ARRAY_SIZE(tool), -1) <= 0 || !tool[0].revents)
			continue;
		if (read(FD_TOOL, &word, 1) == 1)
			break;
		/* The socket closes before the events of a killed tool do. */
		tool[0].fd = -1;
	}
	_exit(give_back());
}

/* Returns 0 or an errno. */
static int start_keeper(int meeting)
{
	int sockets[2], error = ECHILD, self = (int)syscall(SYS_pidfd_open, getpid(), 0);

	if (self < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets))
		die("cannot pause the module: %m");
	keeper = fork();
	if (keeper < 0)
		die("cannot pause the module: %m");
	if (!keeper)
		keep(sockets[1], self, meeting);
	close(sockets[1]);
	close(self);
	keeper_socket = sockets[0];
	if (TEMP_FAILURE_RETRY(read(keeper_socket, &error, sizeof(error))) < 0)
		return errno;
	return error;
}

int module_pause(void)
{
	int meeting, error;

	if (keeper || !host_has(MODULE_ENABLED))
		return 0;
	if (access(host_path(MODULE_ENABLED), W_OK)) {
		warning("cannot pause the module: %m; run this with sudo, on the host");
		return -1;
	}
	meeting = open(host_path(MEETING_FILE), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	if (meeting < 0) {
		warning("cannot pause the module: " MEETING_FILE ": %m");
		return -1;
	}
	error = start_keeper(meeting);
	close(meeting);
	if (!error)
		return 0;
	warning("cannot pause the module: %s", strerror(error));
	module_resume();
	return -1;
}

void module_resume(void)
{
	int status = 0;

	if (!keeper)
		return;
	send(keeper_socket, "", 1, MSG_NOSIGNAL);
	TEMP_FAILURE_RETRY(waitpid(keeper, &status, 0));
	close(keeper_socket);
	keeper = 0;
	if (status)
		warning("the module may still be paused; run: echo 1 | sudo tee " MODULE_ENABLED);
}
