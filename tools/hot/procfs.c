// SPDX-License-Identifier: GPL-2.0-only
#include "hot/procfs.h"

#include <sys/sysmacros.h>
#include <unistd.h>

/* In /proc/PID/stat, counted from the end of the name */
#define START_TIME_FIELD	20

static FILE *open_file(u32 pid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%u/%s", pid, name);
	return fopen(path, "re");
}

const char *mapping_name(const char *name)
{
	return intern(!*name || !strcmp(name, "//anon") ? ANONYMOUS : name);
}

/* Steps over the number and the character after it. */
static u64 take_number(char **text, int base)
{
	u64 number = strtoull(*text, text, base);

	*text += !!**text;
	return number;
}

static void parse_mapping(char *line, struct mapping *mapping)
{
	unsigned int major;

	line[strcspn(line, "\n")] = '\0';
	mapping->start = take_number(&line, 16);
	mapping->end = take_number(&line, 16);
	line += strcspn(line, " ");
	mapping->offset = take_number(&line, 16);
	major = take_number(&line, 16);
	mapping->device = makedev(major, take_number(&line, 16));
	mapping->inode = take_number(&line, 10);
	mapping->name = mapping_name(line + strspn(line, " "));
}

void procfs_maps(u32 pid, maps_visit *visit, void *context)
{
	struct mapping mapping = { .time = monotonic_ns() };
	FILE *file = open_file(pid, "maps");
	char *line = NULL;
	size_t size;

	if (!file)
		return;
	while (getline(&line, &size, file) > 0) {
		parse_mapping(line, &mapping);
		if (mapping.start < mapping.end)
			visit(&mapping, context);
	}
	free(line);
	fclose(file);
}

bool procfs_identity(u32 pid, const char **comm, s64 *start_ns)
{
	FILE *file = open_file(pid, "stat");
	char text[1024], *open, *field;
	u64 start_ms;

	if (!file)
		return false;
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	open = strchr(text, '(');
	field = strrchr(text, ')');
	if (!open || !field)
		return false;
	*field++ = '\0';
	*comm = intern(open + 1);
	for (int i = 1; i < START_TIME_FIELD && *field; i++)
		field += 1 + strcspn(field + 1, " ");
	start_ms = take_number(&field, 10) * 1000 / sysconf(_SC_CLK_TCK);
	*start_ns = to_monotonic(CLOCK_BOOTTIME, (struct timespec){
		start_ms / 1000, start_ms % 1000 * NSEC_PER_MSEC });
	return true;
}

bool procfs_credentials(u32 pid, u32 *inner_pid, u32 *uid)
{
	FILE *file = open_file(pid, "status");
	char *line = NULL;
	size_t size;

	if (!file)
		return false;
	while (getline(&line, &size, file) > 0) {
		const char *last = strrchr(line, '\t');

		if (last && !strncmp(line, "NSpid:", strlen("NSpid:")))
			*inner_pid = strtoul(last, NULL, 10);
		if (last && !strncmp(line, "Uid:", strlen("Uid:")))
			*uid = strtoul(last, NULL, 10);
	}
	free(line);
	fclose(file);
	return true;
}

s64 to_monotonic(clockid_t clock, struct timespec time)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return monotonic_ns() + (time.tv_sec - now.tv_sec) * NSEC_PER_SEC +
	       (time.tv_nsec - now.tv_nsec);
}

u64 cpu_time_ns(pid_t pid)
{
	struct timespec time;
	clockid_t clock;

	if (clock_getcpuclockid(pid, &clock) || clock_gettime(clock, &time))
		return 0;
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}
