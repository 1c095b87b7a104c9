# dnf gets no "--", which dnf5 rejected until 5.4.3. The tools' parameters let no value start with "-".

# Sets $manager to this machine's package manager.
find_manager() {
  [[ -s /var/lib/dpkg/status ]] && manager=apt && return
  for manager in dnf zypper pacman; do
    hash "$manager" 2>/dev/null && return
  done
  echo 'This machine has none of apt, dnf, zypper and pacman.'
  exit 1
}

# installed_rpms NAME...: those that are installed.
installed_rpms() {
  local name
  for name; do
    if rpm --quiet --query -- "$name"; then echo "$name"; fi
  done
}

# On a rolling release "update" holds packages back, and leaves the machine half upgraded.
zypper_upgrade() {
  if grep -qsE '^ID=.?opensuse-(tumbleweed|slowroll)' /etc/os-release; then echo dist-upgrade; else echo update; fi
}
