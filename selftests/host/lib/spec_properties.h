/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TLBWALK_SELFTESTS_SPEC_PROPERTIES_H
#define TLBWALK_SELFTESTS_SPEC_PROPERTIES_H

/* What must hold of the events= parser for any @text. Returns NULL, or what does not. */
const char *spec_broken_property(const char *text);

#endif
