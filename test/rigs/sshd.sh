#!/usr/bin/env bash
# Runs sshd until stdin closes, in a mount namespace with users of its own. Each line on stdin restarts it.
set -euo pipefail
folder=$1 sshd=$2
for private in /run /var/tmp /home; do mount -t tmpfs -o mode=1777 tmpfs "$private"; done
mkdir -m 755 /run/sshd
for file in passwd group shadow; do mount --bind "$folder/$file" "/etc/$file"; done
while IFS=: read -r _ _ uid _ _ home _; do install -d -o "$uid" "$home"; done <"$folder/passwd"

# Whatever shares this namespace was started by this sshd.
end_all() {
  local process
  for process in /proc/[0-9]*; do
    [[ $process != "/proc/$$" && $process/ns/mnt -ef /proc/$$/ns/mnt ]] && kill -s KILL "${process#/proc/}"
  done 2>/dev/null
}
trap 'set +e; exec 2>/dev/null; end_all; end_all; rm -rf "$folder"' EXIT

while :; do
  "$sshd" -D -f "$folder/sshd_config" -E "$folder/sshd.log" </dev/null &
  read -r || exit 0
  kill $!
  wait $! || true
done
