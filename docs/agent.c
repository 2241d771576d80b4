// SPDX-License-Identifier: GPL-2.0-only
/*
 * An agent that needs only <tlbwalk.h>. For each event it prints the totals of
 * the host and of each top-level cgroup. It trusts the kernel's snapshot; a
 * reader of files must also check every offset.
 *
 *	cc agent.c -o agent
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tlbwalk.h>

static struct tlbwalk_header *read_snapshot(const char *path)
{
	struct tlbwalk_header header, *snapshot;
	FILE *file = fopen(path, "rb");

	if (!file || fread(&header, sizeof(header), 1, file) != 1)
		err(1, "%s", path);
	if (memcmp(header.magic, TLBWALK_MAGIC, sizeof(header.magic)) ||
	    header.version != TLBWALK_FORMAT_VERSION)
		errx(1, "%s: unknown format", path);

	snapshot = malloc(header.size);
	if (!snapshot || fread(snapshot + 1, header.size - sizeof(header), 1, file) != 1)
		err(1, "%s", path);
	*snapshot = header;
	/* An open device keeps the module from unloading. */
	fclose(file);
	return snapshot;
}

static const struct tlbwalk_section *section(const struct tlbwalk_header *snapshot, __u32 type)
{
	const struct tlbwalk_section *table =
		(const void *)((const char *)snapshot + snapshot->header_size);

	for (__u32 i = 0; i < snapshot->nr_sections; i++)
		if (table[i].type == type)
			return &table[i];
	errx(1, "the snapshot lacks table %u", type);
}

static const void *row(const struct tlbwalk_header *snapshot, __u32 type, size_t index)
{
	const struct tlbwalk_section *rows = section(snapshot, type);

	return (const char *)snapshot + rows->offset + index * rows->row_size;
}

static void print_event(const struct tlbwalk_header *snapshot, __u32 index)
{
	const struct tlbwalk_section *cgroups = section(snapshot, TLBWALK_SECTION_CGROUPS);
	const struct tlbwalk_event *event = row(snapshot, TLBWALK_SECTION_EVENTS, index);

	/* What was never counted is not a zero. */
	if (!event->counted_ns)
		return;
	for (__u32 i = 0; i < cgroups->nr_rows; i++) {
		const struct tlbwalk_cgroup *cgroup = row(snapshot, TLBWALK_SECTION_CGROUPS, i);
		const __u64 *subtree = (const __u64 *)cgroup + cgroups->counts_offset / 8;
		const unsigned char *name = row(snapshot, TLBWALK_SECTION_STRINGS, cgroup->name);

		if (cgroup->parent)
			continue;
		printf("%s %s%llu /", event->name, event->missed_ns ? ">=" : "", subtree[index]);
		/* A name may hold any byte. */
		for (; *name; name++)
			putchar(*name >= ' ' && *name <= '~' ? *name : '?');
		putchar('\n');
	}
}

int main(int argc, char **argv)
{
	struct tlbwalk_header *snapshot = read_snapshot(argc > 1 ? argv[1] : TLBWALK_DEVICE);

	for (__u32 i = 0; i < section(snapshot, TLBWALK_SECTION_EVENTS)->nr_rows; i++)
		print_event(snapshot, i);
	free(snapshot);
	return 0;
}
