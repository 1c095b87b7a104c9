# Sets $manager to this machine's package manager.
find_manager() {
  [[ -s /var/lib/dpkg/status ]] && manager=apt && return
  for manager in dnf zypper pacman; do
    hash "$manager" 2>/dev/null && return
  done
  echo 'This machine has none of apt, dnf, zypper and pacman.'
  exit 1
}
