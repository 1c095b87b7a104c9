#!/bin/bash
# Furnishes the container for the workflows, as root. Usage: machine.sh BUILDER_PASSWORD
set -eu
[ "$(systemd-detect-virt --container)" = systemd-nspawn ]

# An apt repository in a folder, in place of Debian's. The package "demo-NAME" holds a program of that name.
cat >/usr/local/bin/build-package <<'SCRIPT'
#!/bin/bash -eu
tree=$(mktemp -d)
chmod 755 "$tree"
printf '#!/bin/sh\necho %s\n' "$1 $2" | install -D /dev/stdin "$tree/usr/bin/demo-$1"
install -d "$tree/DEBIAN"
printf '%s\n' "Package: demo-$1" "Version: $2" 'Architecture: all' 'Maintainer: root' 'Description: test' >"$tree/DEBIAN/control"
dpkg-deb --root-owner-group -Znone --build "$tree" "demo-$1_$2.deb"
SCRIPT
chmod 755 /usr/local/bin/build-package

mkdir /srv/repository
cd /srv/repository
build-package base 1
dpkg --install demo-base_1.deb
build-package base 2
for name in code neovim node python docker; do build-package "$name" 1; done
for file in *.deb; do
  dpkg-deb --field "$file"
  printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' "$file" "$(stat -c %s "$file")" "$(sha256sum "$file" | cut -c -64)"
done >Packages
rm -rf /etc/apt/sources.list.d/* /var/lib/apt/lists/*
echo 'deb [trusted=yes] file:/srv/repository ./' >/etc/apt/sources.list
apt-get update

# Works like an AUR helper: it refuses root, builds from source, and calls sudo to install.
useradd --create-home --shell /bin/bash --groups sudo builder
echo "builder:$1" | chpasswd
install /dev/stdin /usr/local/bin/build-and-install <<'SCRIPT'
#!/bin/bash -eu
[ "$(id -u)" != 0 ]
build-package "$1" 1
sudo dpkg --install "demo-$1_1.deb"
SCRIPT

# A partition that is 90% full.
mkdir /srv/data
mount -t tmpfs -o size=1000k tmpfs /srv/data
head -c 900K /dev/zero >/srv/data/filler

systemctl start nginx
