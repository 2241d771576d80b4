# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# A newer suite's compiler, for kernels whose build needs more than Debian 12 has.

TOOLCHAIN_PACKAGES=(gcc gcc-aarch64-linux-gnu make ccache libelf1t64 libdw1t64 libxxhash0 dash bash
	coreutils diffutils findutils grep sed mawk python3)

make_toolchain()
{
	make_sysroot "$toolchain_suite" amd64 "${TOOLCHAIN_PACKAGES[@]}"
	ln -sf mawk sysroot/usr/bin/awk
	mkdir -p sysroot/{proc,dev,tmp} "sysroot$CACHE"
	cat >enter <<-END
		#!/bin/sh
		# Runs a command in the toolchain's root, which sees the cache at its usual path.
		exec unshare --map-root-user --mount sh -ec '
			for dir in /proc /dev "$CACHE"; do mount --rbind "\$dir" "\$0\$dir"; done
			export PATH=/usr/bin:/usr/sbin TMPDIR=/tmp
			exec chroot "\$0" "\$@"' "$PWD/sysroot" "\$@"
	END
	chmod +x enter
}

guest_toolchain()
{
	cached "toolchain-$toolchain_suite" "${TOOLCHAIN_PACKAGES[*]}" make_toolchain
}
