// SPDX-License-Identifier: GPL-2.0-only
/* Linux 6.15 put the name of a kernfs node under RCU, and hid its parent. */
#include <linux/kernfs.h>

const void *probe(const struct kernfs_node *node)
{
	return &node->__parent;
}
