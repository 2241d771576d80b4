// SPDX-License-Identifier: GPL-2.0-only
/* /sys/kernel/debug/tlbwalk. The files are read-only, so that lockdown allows them. */
#include "tlbwalk.h"

#include <linux/debugfs.h>
#include <linux/module.h>

#include "files.h"
#include "tables.h"

static struct dentry *folder;

static const struct tw_text_file *file_of(const struct seq_file *m)
{
	return file_inode(m->file)->i_private;
}

/* By index, as seq_file starts again for each buffer. */
static void *text_start(struct seq_file *m, loff_t *pos)
{
	const struct tw_text_file *file = file_of(m);
	const struct tw_text *text = m->private;

	if (!*pos)
		return SEQ_START_TOKEN;
	if (!file->row || *pos > text->snapshot->sections[file->section].nr_rows)
		return NULL;
	return tw_snapshot_row(text->snapshot, file->section, *pos - 1);
}

static void *text_next(struct seq_file *m, void *row, loff_t *pos)
{
	++*pos;
	return text_start(m, pos);
}

static void text_stop(struct seq_file *m, void *row)
{
}

static int text_show(struct seq_file *m, void *row)
{
	if (row == SEQ_START_TOKEN)
		file_of(m)->head(m, m->private);
	else
		file_of(m)->row(m, m->private, row);
	return 0;
}

static const struct seq_operations text_ops = {
	.start = text_start,
	.next = text_next,
	.stop = text_stop,
	.show = text_show,
};

static int text_open(struct inode *inode, struct file *file)
{
	struct tw_snapshot *snapshot = tw_snapshot_take();
	struct tw_text *text;

	if (IS_ERR(snapshot))
		return PTR_ERR(snapshot);
	text = __seq_open_private(file, &text_ops, sizeof(*text));
	if (!text) {
		tw_snapshot_free(snapshot);
		return -ENOMEM;
	}
	tw_text_init(text, snapshot);
	return 0;
}

static int text_release(struct inode *inode, struct file *file)
{
	const struct seq_file *m = file->private_data;
	const struct tw_text *text = m->private;

	tw_snapshot_free(text->snapshot);
	return seq_release_private(inode, file);
}

static const struct file_operations text_fops = {
	.owner = THIS_MODULE,
	.open = text_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = text_release,
};

/* debugfs may be off, and the device does not need it, so this cannot fail. */
int tw_debugfs_init(void)
{
	unsigned int i;

	folder = debugfs_create_dir(KBUILD_MODNAME, NULL);
	for (i = 0; i < TW_NR_TEXT_FILES; i++)
		debugfs_create_file(tw_text_files[i].name, 0400, folder, (void *)&tw_text_files[i],
				    &text_fops);
	return 0;
}

void tw_debugfs_exit(void)
{
	debugfs_remove_recursive(folder);
}
