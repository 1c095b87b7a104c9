unfinished_packages() {
  # shellcheck disable=SC2016 # These are dpkg's fields.
  dpkg-query --show --showformat '${Package} ${Version}: ${Status}\n' | awk '/: .*(half-|unpacked|reinstreq|triggers-)/'
}

preview_package_run() {
  local pid packages
  [[ -s /var/lib/dpkg/status ]] || refuse 'This machine does not use dpkg.'
  pid=$(lock_holder /var/lib/dpkg/lock-frontend; lock_holder /var/lib/dpkg/lock)
  [[ -z $pid ]] || refuse "A package run is still at work, as PID ${pid%%$'\n'*}."
  packages=$(unfinished_packages)
  [[ $packages || $(ls /var/lib/dpkg/updates) ]] || refuse 'No package run was interrupted.'
  printf 'dpkg takes up its unfinished work, which cannot be undone. No package is removed.\n%s\n' "$packages"
}

finish_package_run() {
  local left
  # dpkg alone cannot fetch a missing dependency, or a package that was cut off while it was unpacked.
  if ! dpkg --force-confold --configure --pending || [[ $(unfinished_packages) ]]; then
    apt-get -qy --no-remove --fix-broken -o Dpkg::Use-Pty=0 -o Dpkg::Options::=--force-confold install
  fi
  left=$(unfinished_packages)
  [[ -z $left ]] || { printf 'These are still unfinished:\n%s\n' "$left"; exit 1; }
  echo 'Every package is fully installed.'
}
