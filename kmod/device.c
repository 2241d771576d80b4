// SPDX-License-Identifier: GPL-2.0-only
/* /dev/tlbwalk */
#include "tlbwalk.h"

#include <linux/crc32.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "control.h"
#include "files.h"
#include "snapshot.h"

struct reader {
	struct mutex mutex;
	struct tw_snapshot *snapshot;	/* from the read at 0 to the one that reaches its end */
	bool borrows;
};

static void seal(struct tlbwalk_header *header)
{
	size_t done = offsetof(struct tlbwalk_header, size);
	u32 crc = ~0;

	while (done < header->size) {
		size_t part = min_t(size_t, header->size - done, TW_SNAPSHOT_STRIDE);

		crc = crc32_le(crc, (u8 *)header + done, part);
		done += part;
		cond_resched();
	}
	header->checksum = ~crc;
}

static ssize_t copy_out(char __user *buffer, size_t size, loff_t *pos,
			const struct tlbwalk_header *header)
{
	ssize_t done = 0, part;

	while ((part = simple_read_from_buffer(buffer + done,
					       min_t(size_t, size - done, TW_SNAPSHOT_STRIDE), pos,
					       header, header->size)) > 0) {
		done += part;
		cond_resched();
	}
	return done ?: part;
}

static void drop_snapshot(struct reader *reader)
{
	tw_snapshot_free(reader->snapshot);
	reader->snapshot = NULL;
}

static ssize_t read_locked(struct reader *reader, char __user *buffer, size_t size, loff_t *pos)
{
	struct tw_snapshot *snapshot;
	ssize_t copied;

	/* Not at open, where misc_open() would make every other misc device wait. */
	if (!*pos && size) {
		drop_snapshot(reader);
		snapshot = tw_snapshot_take();
		if (IS_ERR(snapshot))
			return PTR_ERR(snapshot);
		seal(&snapshot->header);
		reader->snapshot = snapshot;
	}
	snapshot = reader->snapshot;
	if (!snapshot)
		return 0;

	copied = copy_out(buffer, size, pos, &snapshot->header);
	if (*pos >= snapshot->header.size)
		drop_snapshot(reader);
	return copied;
}

static ssize_t device_read(struct file *file, char __user *buffer, size_t size, loff_t *pos)
{
	struct reader *reader = file->private_data;
	ssize_t copied;

	if (mutex_lock_killable(&reader->mutex))
		return -EINTR;
	copied = read_locked(reader, buffer, size, pos);
	mutex_unlock(&reader->mutex);
	return copied;
}

static ssize_t device_write(struct file *file, const char __user *buffer, size_t size, loff_t *pos)
{
	struct reader *reader = file->private_data;
	char word[sizeof(TLBWALK_PAUSE "\n")] = {};

	if (size >= sizeof(word))
		return -EINVAL;
	if (copy_from_user(word, buffer, size))
		return -EFAULT;
	if (!sysfs_streq(word, TLBWALK_PAUSE))
		return -EINVAL;

	if (mutex_lock_killable(&reader->mutex))
		return -EINTR;
	if (!reader->borrows)
		tw_control_borrow();
	reader->borrows = true;
	mutex_unlock(&reader->mutex);
	return size;
}

static int device_open(struct inode *inode, struct file *file)
{
	struct reader *reader = kzalloc(sizeof(*reader), GFP_KERNEL_ACCOUNT);

	if (!reader)
		return -ENOMEM;
	mutex_init(&reader->mutex);
	file->private_data = reader;
	return 0;
}

static int device_release(struct inode *inode, struct file *file)
{
	struct reader *reader = file->private_data;

	if (reader->borrows)
		tw_control_give_back();
	drop_snapshot(reader);
	kfree(reader);
	return 0;
}

static const struct file_operations device_fops = {
	.owner = THIS_MODULE,
	.open = device_open,
	.read = device_read,
	.write = device_write,
	.llseek = no_seek_end_llseek,
	.release = device_release,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &device_fops,
	.mode = 0600,
};

int tw_device_init(void)
{
	return misc_register(&device);
}

void tw_device_exit(void)
{
	misc_deregister(&device);
}
