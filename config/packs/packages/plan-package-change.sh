# plan_package_change install|remove NAME...
plan_package_change() {
  local manager
  find_manager
  cd / || exit
  case $manager in
    apt) apt-get --simulate -o APT::Cmd::Pattern-Only=true "$1" -- "${@:2}" | grep -E '^(Inst|Remv) |upgraded,|already|not installed' ;;
    dnf) dnf --assumeno "$1" -- "${@:2}" || (($? == 1)) ;;
    zypper) zypper -n --no-refresh "$1" --dry-run -- "${@:2}" ;;
    pacman)
      if [[ $1 == install ]]; then pacman -S --print-format '%n %v' -- "${@:2}"
      else pacman -R --print-format '%n %v' -- "${@:2}"; fi
      ;;
  esac
}
