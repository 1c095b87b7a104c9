# remove_packages NAME...
remove_packages() {
  local manager
  find_manager
  case $manager in
    apt)
      # apt reads "name+" as a package to install, unless one is really called that.
      dpkg-query --show -- "$@" >/dev/null || exit
      apt-get -qy -o APT::Cmd::Pattern-Only=true -o DPkg::Lock::Timeout=120 -o Dpkg::Use-Pty=0 remove -- "$@"
      ;;
    dnf) dnf -y remove "$@" ;;
    zypper) zypper -n remove -- "$@" ;;
    pacman) pacman -R --cascade --noconfirm -- "$@" ;;
  esac
}
