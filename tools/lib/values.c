// SPDX-License-Identifier: GPL-2.0-only
#include "lib/values.h"

#include <limits.h>
#include <mntent.h>

#include "kmod/common/text.h"

#define SPACE		" \t\r\n"
#define DIGITS		"0123456789"
#define CGROUP_ROOT	"/sys/fs/cgroup"
#define YEAR_NS		(366 * 86400 * NSEC_PER_SEC)
/* PID_MAX_LIMIT in the kernel */
#define LARGEST_PID	(4 << 20)

struct unit {
	const char *name;
	double factor;
};

static const char *skip_space(const char *text)
{
	return text + strspn(text, SPACE);
}

bool text_to_u64(const char *text, u64 *value)
{
	return tlbwalk_text_number(tlbwalk_text(text), 10, value);
}

u64 parse_number(const char *option, const char *text, u64 min, u64 max)
{
	u64 value;

	if (!text_to_u64(text, &value) || value < min || value > max)
		die_usage("%s: '%s' is not a whole number from %llu to %llu", option, text, min,
			  max);
	return value;
}

/* Returns a decimal number times the factor of the unit after it, or -1. */
static double scaled(const char *text, const struct unit *units, size_t nr_units)
{
	size_t length;
	double value;
	char *end;

	text = skip_space(text);
	value = strtod(text, &end);
	/* strtod() also reads signs, exponents, hexadecimal and "nan". */
	if (end == text || end != text + strspn(text, DIGITS "."))
		return -1;
	text = skip_space(end);
	length = strcspn(text, SPACE);
	if (*skip_space(text + length))
		return -1;
	for (size_t i = 0; i < nr_units; i++)
		if (strlen(units[i].name) == length && !strncasecmp(text, units[i].name, length))
			return value * units[i].factor;
	return -1;
}

u64 parse_size(const char *option, const char *text, u64 min, u64 max)
{
	static const struct unit units[] = {
		{ "", 1 }, { "b", 1 },
		{ "k", 0x1p10 }, { "kb", 0x1p10 }, { "kib", 0x1p10 },
		{ "m", 0x1p20 }, { "mb", 0x1p20 }, { "mib", 0x1p20 },
		{ "g", 0x1p30 }, { "gb", 0x1p30 }, { "gib", 0x1p30 },
		{ "t", 0x1p40 }, { "tb", 0x1p40 }, { "tib", 0x1p40 },
	};
	double bytes = scaled(text, units, ARRAY_SIZE(units));

	if (bytes < 0 || bytes >= 0x1p63 || (u64)bytes < min || (u64)bytes > max)
		die_usage("%s: '%s' is not a size, such as 64M, from %llu to %llu bytes",
			  option, text, min, max);
	return (u64)bytes;
}

u64 parse_duration(const char *option, const char *text)
{
	static const struct unit units[] = {
		{ "", 1e9 }, { "ms", 1e6 }, { "s", 1e9 }, { "sec", 1e9 },
		{ "m", 60e9 }, { "min", 60e9 }, { "h", 3600e9 },
	};
	double ns = scaled(text, units, ARRAY_SIZE(units)) + 0.5;

	if (ns < NSEC_PER_MSEC || ns > YEAR_NS)
		die_usage("%s: '%s' is not a time from 1ms to a year, such as 2, 0.5, 250ms or 5m",
			  option, text);
	return (u64)ns;
}

double parse_percent(const char *option, const char *text)
{
	static const struct unit units[] = { { "", 1 }, { "%", 1 } };
	double percent = scaled(text, units, ARRAY_SIZE(units));

	if (percent < 0 || percent > 100)
		die_usage("%s: '%s' is not a percentage from 0 to 100, such as 2.5", option, text);
	return percent;
}

pid_t parse_pid(const char *option, const char *text)
{
	u64 pid;

	if (!text_to_u64(text, &pid) || !pid || pid > LARGEST_PID)
		die_usage("%s: '%s' is not a PID", option, text);
	return (pid_t)pid;
}

const char *cgroup_mount(void)
{
	static char found[PATH_MAX];
	const struct mntent *entry;
	FILE *mounts;

	if (found[0])
		return found;
	mounts = setmntent("/proc/self/mounts", "re");
	if (!mounts)
		return NULL;
	while ((entry = getmntent(mounts)))
		if (!strcmp(entry->mnt_type, "cgroup2") &&
		    (!found[0] || !strcmp(entry->mnt_dir, CGROUP_ROOT)))
			snprintf(found, sizeof(found), "%s", entry->mnt_dir);
	endmntent(mounts);
	return found[0] ? found : NULL;
}

/* Drops empty and "." parts, and resolves "..". Space within a part is its own. */
static char *normalize(const char *text, size_t length)
{
	char *parts = xstrndup(text, length), *path = xmalloc(length + 2), *end = path;
	char *rest = parts, *part;

	while ((part = strsep(&rest, "/"))) {
		if (!strcmp(part, "..")) {
			end = memrchr(path, '/', end - path);
			if (!end)
				break;
		} else if (*part && strcmp(part, ".")) {
			*end++ = '/';
			end = stpcpy(end, part);
		}
	}
	free(parts);
	if (!end) {
		free(path);
		return NULL;
	}
	*end = '\0';
	return path;
}

static size_t prefix_length(const char *path, const char *prefix)
{
	size_t length = prefix ? strlen(prefix) : 0;

	if (!length || strncmp(path, prefix, length) || (path[length] && path[length] != '/'))
		return 0;
	return length;
}

char *cgroup_path_clean(const char *text)
{
	size_t length, mount = 0;
	char *path, *clean;

	if (!strncmp(text, "0::", 3))
		text += 3;
	length = strlen(text);
	while (length && (text[length - 1] == '\n' || text[length - 1] == '\r'))
		length--;
	path = length ? normalize(text, length) : NULL;
	if (!path)
		return NULL;
	if (text[0] == '/')
		mount = prefix_length(path, cgroup_mount()) ?: prefix_length(path, CGROUP_ROOT);
	clean = xstrdup(path[mount] ? path + mount : "/");
	free(path);
	return clean;
}

char *parse_cgroup(const char *option, const char *text)
{
	char *path = cgroup_path_clean(text);

	if (!path)
		die_usage("%s: '%s' is not the path of a cgroup, such as /system.slice", option,
			  text);
	return path;
}
