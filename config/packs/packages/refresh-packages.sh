refresh_packages() {
  local manager
  find_manager
  case $manager in
    apt) apt-get -q --error-on=any update ;;
    dnf) dnf --refresh makecache ;;
    zypper) zypper -n refresh ;;
    pacman) pacman -Sy --noconfirm ;;
  esac
}
