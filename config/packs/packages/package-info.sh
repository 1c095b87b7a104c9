# package_info NAME...
package_info() {
  local manager
  find_manager
  case $manager in
    apt)
      apt-cache -o APT::Cmd::Pattern-Only=true policy -- "$@" | grep -E '^[^ ]|Installed:|Candidate:' ||
        { echo 'No such package is known.'; exit 1; }
      ;;
    dnf) dnf -q list "$@" ;;
    zypper) zypper -nq --no-refresh search --details --match-exact -- "$@" ;;
    pacman)
      echo 'Installed:'
      pacman -Q -- "$@" 2>/dev/null || true
      echo 'On offer:'
      pacman -Si -- "$@" | grep -E '^(Name|Version)'
      ;;
  esac
}
