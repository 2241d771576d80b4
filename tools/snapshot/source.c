// SPDX-License-Identifier: GPL-2.0-only
#include "snapshot/source.h"

#include <stddef.h>
#include <unistd.h>

#include "doctor/cause.h"

/* Enough to learn the version and the size */
#define PREFIX_SIZE	offsetof(struct tlbwalk_header, header_size)
#define SIGNATURE_SIZE	offsetof(struct tlbwalk_header, checksum)
/* Four million processes with 32 counts each take 1.2 GiB. */
#define SIZE_LIMIT	(2ULL << 30)
#define FIRST_CAPACITY	(32UL << 20)
/* The smallest block that a file system writes */
#define HOLE_SIZE	512

struct bytes {
	char *data;
	size_t size;
};

void source_open(struct source *source, const char *path)
{
	*source = (struct source){ .name = path ?: TLBWALK_DEVICE };
	if (!path)
		return;
	if (!strcmp(path, "-")) {
		if (isatty(STDIN_FILENO))
			die_usage("a recording cannot be read from a terminal");
		source->name = "standard input";
		source->file = stdin;
		return;
	}
	source->file = fopen(path, "re");
	if (!source->file)
		die("cannot open %s: %m", path);
}

void source_close(struct source *source)
{
	if (source->file && source->file != stdin)
		fclose(source->file);
	source->file = NULL;
}

static void __printf(2, 3) fail(struct source *source, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(source->error, sizeof(source->error), format, args);
	va_end(args);
}

static void fail_damaged(struct source *source, u64 number, const char *fault)
{
	fail(source, "%.200s: snapshot %llu is damaged: %s", source->name, number, fault);
}

static void fail_cut_off(struct source *source)
{
	source->cut_off = source->nr_read;
	if (source->nr_read)
		fail(source, "%.200s is cut off after snapshot %llu; the rest is left out",
		     source->name, source->nr_read);
	else
		fail(source, "%.200s is cut off within its first snapshot", source->name);
}

/* Memory follows the bytes that arrive, not the size that a header claims. */
static bool read_up_to(FILE *file, struct bytes *bytes, size_t size)
{
	while (bytes->size < size) {
		size_t capacity = bytes->size + FIRST_CAPACITY < size ?
				  bytes->size + FIRST_CAPACITY : size;

		bytes->data = xreallocarray(bytes->data, capacity, 1);
		bytes->size += fread(bytes->data + bytes->size, 1, capacity - bytes->size, file);
		if (bytes->size < capacity)
			return false;
	}
	return true;
}

/* After a crash, a file can have its full length but zeros where the last write was to go. */
static bool ends_in_hole(FILE *file, const struct bytes *bytes)
{
	size_t zeros = 0;
	int byte = 0;

	while (zeros < bytes->size && !bytes->data[bytes->size - 1 - zeros])
		zeros++;
	for (; zeros && zeros < SIZE_LIMIT; zeros++) {
		byte = getc_unlocked(file);
		if (byte)
			break;
	}
	return byte == EOF && zeros >= HOLE_SIZE;
}

/* Returns NULL with the source's error set, or with *@fault for damage. */
static struct snapshot *read_one(struct source *source, FILE *file, struct bytes *bytes,
				 const char **fault)
{
	bool whole = read_up_to(file, bytes, PREFIX_SIZE);
	size_t compared = bytes->size < sizeof(TLBWALK_MAGIC) ? bytes->size : sizeof(TLBWALK_MAGIC);
	struct tlbwalk_header header = {};

	memcpy(&header, bytes->data, bytes->size);
	if (!bytes->size) {
		if (!source->nr_read)
			fail(source, "%.200s is empty", source->name);
	} else if (memcmp(header.magic, TLBWALK_MAGIC, compared)) {
		if (source->nr_read)
			*fault = "it does not begin as a snapshot does";
		else
			fail(source, "%.200s is not a tlbwalk recording", source->name);
	} else if (whole && header.version > TLBWALK_FORMAT_VERSION) {
		fail(source,
		     "%.200s has format version %u, but this tlbwalk reads %u: update the tool",
		     source->name, header.version, TLBWALK_FORMAT_VERSION);
	} else if (whole && header.size > SIZE_LIMIT) {
		*fault = "it claims to be larger than 2 GiB";
	} else if (whole && read_up_to(file, bytes, header.size)) {
		return snapshot_parse(bytes->data, bytes->size, fault);
	} else if (memmem(bytes->data + 1, bytes->size - 1, &header, SIGNATURE_SIZE)) {
		*fault = "the next one begins within it";
	} else {
		fail_cut_off(source);
	}
	return NULL;
}

static struct snapshot *read_from(struct source *source, FILE *file)
{
	struct bytes bytes = {};
	const char *fault = NULL;
	struct snapshot *snapshot = read_one(source, file, &bytes, &fault);

	if (snapshot) {
		snapshot->recorded = source->file;
		source->nr_read++;
		return snapshot;
	}
	if (ferror(file)) {
		source->cut_off = false;
		if (source->file)
			fail(source, "cannot read %.200s: %m", source->name);
		else
			fail(source, "%s", cause_device(errno));
	} else if (fault && source->file && ends_in_hole(file, &bytes)) {
		fail_cut_off(source);
	} else if (fault) {
		fail_damaged(source, source->nr_read + 1, fault);
	}
	free(bytes.data);
	return NULL;
}

/* The device refuses while other readers hold many snapshots, which they soon give up. */
static struct snapshot *read_device(struct source *source)
{
	const struct timespec pause = { .tv_nsec = 20 * NSEC_PER_MSEC };
	struct snapshot *snapshot;
	int tries = 25;
	bool busy;

	do {
		FILE *file = fopen(TLBWALK_DEVICE, "re");

		if (!file) {
			fail(source, "%s", cause_device(errno));
			return NULL;
		}
		snapshot = read_from(source, file);
		busy = !snapshot && ferror(file) && errno == EBUSY;
		fclose(file);
	} while (busy && --tries && !nanosleep(&pause, NULL));
	return snapshot;
}

struct snapshot *source_read(struct source *source)
{
	source->error[0] = '\0';
	source->cut_off = false;
	return source->file ? read_from(source, source->file) : read_device(source);
}

void source_report(const struct source *source)
{
	if (source->cut_off)
		warning("%s", source->error);
	else if (source->error[0])
		die("%s", source->error);
}

struct snapshot *source_next(struct source *source)
{
	struct snapshot *snapshot = source_read(source);

	if (!snapshot)
		source_report(source);
	return snapshot;
}

struct snapshot *source_latest(struct source *source)
{
	struct snapshot *latest = source_next(source), *next;

	while (source->file && (next = source_next(source))) {
		snapshot_free(latest);
		latest = next;
	}
	return latest;
}

struct snapshot *source_diff(struct source *source, const struct snapshot *before,
			     const struct snapshot *after)
{
	const char *fault;
	struct snapshot *interval = snapshot_diff(before, after, &fault);

	if (!interval)
		fail_damaged(source, source->nr_read, fault);
	return interval;
}
