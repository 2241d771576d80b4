/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TLBWALK_CONTROL_H
#define TLBWALK_CONTROL_H

#include <linux/types.h>

int tw_control_init(void);
void tw_control_exit(void);

int tw_control_enable(bool on);
void tw_control_borrow(void);
void tw_control_give_back(void);
bool tw_control_enabled(void);
void tw_control_repair(void);

#endif
