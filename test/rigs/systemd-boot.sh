#!/usr/bin/env bash
# Boots the image until stdin closes, which it does however the test process ends.
set -euo pipefail

if [[ $1 == --inside ]]; then
  image=$2 node_prefix=$3 checkout=$4
  # All that the container writes is in this private tmpfs.
  mount -t tmpfs tmpfs /run
  mount -t tmpfs tmpfs /sys/fs/cgroup
  mount -t cgroup2 cgroup2 /sys/fs/cgroup
  root=/run/rig/root
  umask 022
  mkdir -p /run/rig/{root,upper,work}
  mount -t overlay overlay -o "lowerdir=$image,upperdir=/run/rig/upper,workdir=/run/rig/work" "$root"
  ln -s /mnt/node/bin/{node,npm,npx} "$root/usr/local/bin/"
  echo prefix=/usr/local >"$root/root/.npmrc"
  # A Node from conda looks for openssl.cnf where it was installed. It may find none there, but must be let in.
  chmod a+x "$root/root"
  mkdir -p "$root$node_prefix"

  # The image's own nspawn, so that this machine needs no systemd. It would refuse Landlock, which a real machine has.
  libraries=$(echo "$image"/usr/lib/*-linux-gnu)
  SYSTEMD_NSPAWN_UNIFIED_HIERARCHY=1 exec "$libraries"/ld-linux*.so.? --library-path "$libraries:$libraries/systemd" \
    "$image/usr/bin/systemd-nspawn" --quiet --directory="$root" --machine=rig --boot --register=no --keep-unit \
    --private-network --link-journal=no --resolv-conf=off --timezone=off --console=passive \
    --system-call-filter='landlock_create_ruleset landlock_add_rule landlock_restrict_self' \
    --bind-ro="$node_prefix:/mnt/node" --bind-ro="$checkout:/mnt/checkout" systemd.unit=multi-user.target
fi

cgroup=$1
shift

clean_up() {
  echo 1 >"$cgroup/cgroup.kill"
  while grep -q 'populated 1' "$cgroup/cgroup.events"; do sleep 0.02; done
  find "$cgroup" -depth -type d -delete
}

mkdir "$cgroup"
trap clean_up EXIT
trap '' PIPE

(
  # First, so that the container never sees the machine's own cgroups.
  echo "$BASHPID" >"$cgroup/cgroup.procs"
  exec unshare --mount --cgroup --pid --fork --kill-child --mount-proc --propagation private bash "$0" --inside "$@"
) </dev/null &
cat <&0 >/dev/null &
wait -n
