// SPDX-License-Identifier: GPL-2.0-only
#include "kmod/common/spec.h"
#include "spec_properties.h"

static const char *check_error(const char *error)
{
	size_t length = strlen(error);

	if (!length || length == TLBWALK_ERROR_SIZE - 1)
		return "the message is empty or cut off";
	for (; *error; error++)
		if (*error < ' ' || *error > '~')
			return "the message is not one printable line";
	return NULL;
}

const char *spec_broken_property(const char *text)
{
	static const char *const filters[] = { "", ":u", ":k" };
	struct tlbwalk_spec specs[TLBWALK_MAX_EVENTS], again[TLBWALK_MAX_EVENTS];
	char error[TLBWALK_ERROR_SIZE] = "", plain[1024];
	int used = 0, nr = tlbwalk_spec_parse(text, specs, error);

	if (nr == -EINVAL)
		return check_error(error);
	if (nr < 1 || nr > TLBWALK_MAX_EVENTS)
		return "the number of events is out of range";
	for (const struct tlbwalk_spec *spec = specs; spec < specs + nr; spec++) {
		if (!islower((unsigned char)spec->name[0]) ||
		    spec->name[strspn(spec->name, "abcdefghijklmnopqrstuvwxyz0123456789_")])
			return "a name is no column";
		if (spec->type == PERF_TYPE_TRACEPOINT || spec->type == PERF_TYPE_BREAKPOINT ||
		    spec->flags >= ARRAY_SIZE(filters))
			return "an event is of a forbidden kind";
		for (const struct tlbwalk_spec *other = specs; other < spec; other++)
			if (!strcmp(other->name, spec->name))
				return "two events have one name";
		used += snprintf(plain + used, sizeof(plain) - used, "%s:%u:%llu%s,", spec->name,
				 spec->type, spec->config, filters[spec->flags]);
	}
	if (tlbwalk_spec_parse(plain, again, error) != nr ||
	    memcmp(specs, again, nr * sizeof(*specs)) != 0)
		return "the events change when written out and read again";
	return NULL;
}
