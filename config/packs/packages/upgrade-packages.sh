upgrade_packages() {
  local manager
  find_manager
  case $manager in
    apt)
      apt-get -qy --with-new-pkgs -o DPkg::Lock::Timeout=120 -o Dpkg::Use-Pty=0 \
        -o Dpkg::Options::=--force-confold upgrade
      ;;
    dnf) dnf -y upgrade ;;
    zypper) zypper -n "$(zypper_upgrade)" ;;
    pacman) pacman -Su --noconfirm ;;
  esac
}
