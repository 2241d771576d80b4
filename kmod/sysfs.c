// SPDX-License-Identifier: GPL-2.0-only
/* /sys/kernel/tlbwalk */
#include "tlbwalk.h"

#include <linux/kobject.h>
#include <linux/sysfs.h>

#include "common/columns.h"
#include "control.h"
#include "files.h"
#include "harvest.h"

static struct kobject *folder;

static ssize_t enabled_show(struct kobject *kobj, struct kobj_attribute *attr, char *text)
{
	return sysfs_emit(text, "%d\n", tw_control_enabled());
}

static ssize_t enabled_store(struct kobject *kobj, struct kobj_attribute *attr, const char *text,
			     size_t size)
{
	bool on;

	return kstrtobool(text, &on) ?: tw_control_enable(on) ?: size;
}

static struct kobj_attribute enabled_attribute = __ATTR_RW(enabled);

/* Under tw_harvest_mutex; too large for the stack. */
static struct tlbwalk_columns columns;

static ssize_t total_show(struct kobject *kobj, struct kobj_attribute *attr, char *text)
{
	enum tlbwalk_quality quality;
	int err = tw_harvest_begin_read();
	u64 value;

	if (err)
		return err;
	tlbwalk_columns_init(&columns, tw_host.events, tw_nr_counts);
	quality = tlbwalk_count(&columns, tlbwalk_sum_named(&columns, attr->attr.name),
				tw_host.counts, &value);
	tw_harvest_end_read();

	return quality == TLBWALK_ABSENT ? sysfs_emit(text, "-\n") :
					   sysfs_emit(text, "%llu\n", value);
}

static char total_names[TLBWALK_MAX_COUNTS][TLBWALK_NAME_SIZE];
static struct kobj_attribute total_attributes[TLBWALK_MAX_COUNTS];
static struct attribute *total_list[TLBWALK_MAX_COUNTS + 1];
static const struct attribute_group total_group = { .name = "total", .attrs = total_list };

/* The load has harvested once, so the events are described. */
static void list_totals(void)
{
	unsigned int i;

	mutex_lock(&tw_harvest_mutex);
	tlbwalk_columns_init(&columns, tw_host.events, tw_nr_counts);
	for (i = 0; i < columns.nr; i++) {
		struct kobj_attribute *total = &total_attributes[i];

		strscpy(total_names[i], columns.column[i].name, sizeof(total_names[i]));
		sysfs_attr_init(&total->attr);
		total->attr.name = total_names[i];
		total->attr.mode = 0400;
		total->show = total_show;
		total_list[i] = &total->attr;
	}
	mutex_unlock(&tw_harvest_mutex);
}

int tw_sysfs_init(void)
{
	int err;

	list_totals();
	folder = kobject_create_and_add(KBUILD_MODNAME, kernel_kobj);
	if (!folder)
		return -ENOMEM;
	err = sysfs_create_file(folder, &enabled_attribute.attr) ?:
	      sysfs_create_group(folder, &total_group);
	if (err)
		tw_sysfs_exit();
	return err;
}

void tw_sysfs_exit(void)
{
	/* Removal waits for those who are in show() or store(); the last put may come later. */
	kobject_del(folder);
	kobject_put(folder);
}
