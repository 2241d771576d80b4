/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TLBWALK_UPKEEP_H
#define TLBWALK_UPKEEP_H

int tw_upkeep_start(void);
void tw_upkeep_stop(void);
void tw_upkeep_soon(void);

#endif
