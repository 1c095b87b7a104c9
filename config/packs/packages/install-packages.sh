# install_packages NAME...
install_packages() {
  local manager present
  find_manager
  # So that a name such as a.rpm cannot mean a file that a caller wrote.
  cd / || exit
  case $manager in
    apt)
      apt-get -qy --no-remove -o APT::Cmd::Pattern-Only=true -o DPkg::Lock::Timeout=120 -o Dpkg::Use-Pty=0 \
        -o Dpkg::Options::=--force-confold install -- "$@"
      ;;
    dnf)
      # Its "install" may leave an installed package as it is.
      mapfile -t present < <(installed_rpms "$@")
      dnf -y install "$@"
      ((${#present[@]} == 0)) || dnf -y upgrade "${present[@]}"
      ;;
    zypper) zypper -n install -- "$@" ;;
    pacman) pacman -S --needed --noconfirm -- "$@" ;;
  esac
}
