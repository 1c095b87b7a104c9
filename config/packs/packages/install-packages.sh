# install_packages NAME...
install_packages() {
  local manager
  find_manager
  # So that a name such as a.rpm cannot mean a file that a caller wrote.
  cd / || exit
  case $manager in
    apt)
      apt-get -qy --no-remove -o APT::Cmd::Pattern-Only=true -o DPkg::Lock::Timeout=120 -o Dpkg::Use-Pty=0 \
        -o Dpkg::Options::=--force-confold install -- "$@"
      ;;
    dnf) dnf -y install -- "$@" ;;
    zypper) zypper -n install -- "$@" ;;
    pacman) pacman -S --needed --noconfirm -- "$@" ;;
  esac
}
