#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Seeded random hosts, with Python's own JSON and CSV readers and arithmetic as the oracle.

"$TLBWALK_SRC/selftests/lab/install" python3 >&2 || exit
LC_ALL=C.UTF-8 exec python3 "$TLBWALK_SRC/selftests/host/lib/ledger.py"
