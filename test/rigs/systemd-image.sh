#!/usr/bin/env bash
# Run by systemd-image.js, under its lock and in private mount and PID namespaces.
set -euo pipefail
image=$1 suite=$2 mirror=$3
shift 3
[[ -d $image ]] && exit
root=$image.partial
umask 022
rm -rf --one-file-system "$root"

mkdir -p "$root/etc/dpkg/dpkg.cfg.d"
printf '%s\n' force-unsafe-io path-exclude=/usr/share/{doc,man,locale,help}/\* >"$root/etc/dpkg/dpkg.cfg.d/rig"
debootstrap --variant=minbase "$suite" "$root" "$mirror"

# Fetch the way this machine does, and start nothing.
apt-config dump | { grep -E '^Acquire::https?::' || true; } >"$root/etc/apt/apt.conf.d/rig"
cp /etc/hosts "$root/etc/hosts"
printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d"
mount -t proc proc "$root/proc"
chroot "$root" apt-get update -qq
DEBIAN_FRONTEND=noninteractive chroot "$root" apt-get install -y -qq --no-install-recommends "$@"
chroot "$root" apt-get clean
umount "$root/proc"

rm -f "$root"/{usr/sbin/policy-rc.d,etc/apt/apt.conf.d/rig,etc/resolv.conf,var/lib/dbus/machine-id}
# Tests start the services that they want.
rm -rf "$root"/etc/systemd/system/*.wants "$root"/etc/rc?.d/*
echo rig >"$root/etc/hostname"
printf '127.0.0.1 localhost rig\n::1 localhost\n' >"$root/etc/hosts"
: >"$root/etc/machine-id"
mv "$root" "$image"
