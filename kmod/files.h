/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TLBWALK_FILES_H
#define TLBWALK_FILES_H

int tw_device_init(void);
void tw_device_exit(void);

int tw_sysfs_init(void);
void tw_sysfs_exit(void);

int tw_debugfs_init(void);
void tw_debugfs_exit(void);

#endif
