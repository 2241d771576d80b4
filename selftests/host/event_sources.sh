#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The table of events against two sources that are not ours.

# shellcheck source=selftests/lab/guest.sh
. "$TLBWALK_SRC/selftests/lab/guest.sh"

"$LAB/install" libpfm4 python3
lists=$(cached perf-events "$LINUX_SOURCE" unpack_linux --wildcards '*/tools/perf/pmu-events/arch')
exec python3 "$TOP/selftests/host/lib/event_sources.py" "$lists/tools/perf/pmu-events/arch"
