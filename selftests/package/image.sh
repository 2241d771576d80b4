#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# image.sh SOURCE..., as root: makes disk.img, Debian 12 with systemd, and its vmlinuz, here.
#
# Emulation is slow, so all that the packages depend on is installed from the
# host. The cloud kernel has NVMe and ext4 built in and needs no initramfs.
set -eu

root=$PWD/root

# The second kernel waits in /opt/kernel, uncompressed so that it unpacks quickly.
fetch_second_kernel() {
	mkdir -p "$root/opt/kernel"
	chroot "$root" apt-get -qq --download-only --no-install-recommends install \
		linux-image-6.12-cloud-amd64 linux-headers-6.12-cloud-amd64
	for deb in "$root"/var/cache/apt/archives/*.deb; do
		dpkg-deb -R "$deb" unpacked
		dpkg-deb -Znone -b unpacked "$root/opt/kernel" >/dev/null
		rm -r "$deb" unpacked
	done
}

rm -rf "$root" unpacked disk.img
mmdebstrap --quiet --variant=apt --skip=cleanup/apt/lists --dpkgopt=force-unsafe-io \
	--include=systemd-sysv,udev,dbus,tiny-initramfs,procps,curl,man-db,dkms,openssl \
	--include=linux-image-cloud-amd64,linux-headers-cloud-amd64 \
	--include=gcc,libc6-dev,scdoc,libncursesw6,libdw1,libmicrohttpd12 \
	bookworm "$root" "$@"
fetch_second_kernel

# The first NVMe namespace is the system; the second is a tar file of the test.
cat >"$root/etc/systemd/system/package-test.service" <<'EOF'
[Unit]
After=multi-user.target
SuccessAction=poweroff-force
FailureAction=poweroff-force

[Service]
Type=oneshot
IgnoreSIGPIPE=no
ExecStart=/bin/tar -C /opt -xf /dev/nvme0n2
ExecStart=/bin/bash /opt/guest.sh
StandardOutput=file:/dev/ttyS1
StandardError=file:/dev/ttyS0
EOF
# Reindexing the manual at each step would take longer than the test.
rm -f "$root/var/lib/man-db/auto-update"
cp "$root"/boot/vmlinuz-* vmlinuz
mkfs.ext4 -q -d "$root" disk.img 4G >/dev/null
rm -rf "$root"
chmod a+r disk.img vmlinuz
