/* SPDX-License-Identifier: GPL-2.0-only */
/* Borrowing the module's counters */
#ifndef TLBWALK_PERF_PAUSE_H
#define TLBWALK_PERF_PAUSE_H

/* Does nothing without the module. Returns -1 after a message. */
int module_pause(void);
/* Close your events first. Any end of this process has the same effect. */
void module_resume(void);

#endif
