/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TLBWALK_PROBES_H
#define TLBWALK_PROBES_H

int tw_probes_init(void);
void tw_probes_exit(void);

int tw_probes_start_charging(void);
void tw_probes_stop_charging(void);

#endif
