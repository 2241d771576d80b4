/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TLBWALK_STUCK_H
#define TLBWALK_STUCK_H

int tw_stuck_exercise(void);
void tw_stuck_update(void);

#endif
