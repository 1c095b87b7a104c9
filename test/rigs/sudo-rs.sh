#!/usr/bin/env bash
# Packs Debian sid's sudo-rs as an archive that can be unpacked in the rig's image, whose libc is too old for it.
# It gets sid's libc to itself, in /opt/sudo-rs. Nothing is installed on this machine.
set -euo pipefail
archive=$1 mirror=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
umask 022

mkdir -p lists/partial cache root/opt root/usr/bin
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >sources.list
sid=(apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=- -o Acquire::Languages=none
  -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work/cache")
"${sid[@]}" update
"${sid[@]}" download sudo-rs/sid libc6/sid
for package in *.deb; do dpkg-deb --extract "$package" unpacked; done

mv unpacked/usr/lib/*-linux-gnu root/opt/sudo-rs
mv unpacked/usr/lib/cargo/bin/sudo root/usr/bin/
loader=$(basename root/opt/sudo-rs/ld-linux*)
patchelf --set-interpreter "/opt/sudo-rs/$loader" --force-rpath --set-rpath /opt/sudo-rs root/usr/bin/sudo
chmod 4755 root/usr/bin/sudo
tar --create --file "$archive.$$" --directory root opt/sudo-rs usr/bin/sudo
mv "$archive.$$" "$archive"
