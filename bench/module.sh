#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# usage: [GUEST=here] module.sh [PART]...
# The module's costs beside its peers': a boot for each script of inside/.

# shellcheck source=selftests/lab/lib.sh
. "$(dirname "$0")/../selftests/lab/lib.sh"

[ $# != 0 ] || set -- switch lifecycle read ipis scale
status=0
for part; do
	# With one CPU, the guest's clock counts the instructions of that CPU alone.
	smp=1
	[ "$part" != ipis ] || smp=4
	"$LAB/run" "${GUEST:-arm64}" --bench --smp $smp --mem 6G --timeout 3600 \
		--console "$BUILD/logs/bench-$part.console" -- \
		"sh \"\$TLBWALK_TESTS/../bench/$part.sh\"" || status=1
	echo
done
exit $status
