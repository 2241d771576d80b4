#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# usage: [GUEST=here] module.sh [PART]...
# The module's costs beside its peers': a boot for each script of inside/.

# shellcheck source=selftests/lab/lib.sh
. "$(dirname "$0")/../selftests/lab/lib.sh"

[ $# != 0 ] || set -- switch lines lifecycle read ipis scale
guest=${GUEST:-arm64} status=0
for part; do
	# With one CPU, the guest's clock counts the instructions of that CPU alone.
	options=(--smp 1)
	case $part in
	ipis) options=(--smp 4) ;;
	lines)
		[ "$guest" = arm64 ] || continue
		gcc -O2 -Wall -Werror -shared -fPIC -o "$BUILD/lines.so" "$TOP/bench/lines.c"
		options+=(--append nokaslr --qemu "-plugin $BUILD/lines.so")
		;;
	esac
	"$LAB/run" "$guest" --bench "${options[@]}" --mem 6G --timeout 3600 \
		--console "$BUILD/logs/bench-$part.console" -- \
		"sh \"\$TLBWALK_TESTS/../bench/$part.sh\"" || status=1
	echo
done
exit $status
