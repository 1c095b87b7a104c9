# A plan is also a preview: it may write only temporary files, and must read the same each time.

apt_plan() {
  local options=()
  [[ $1 == install ]] && options=(--no-remove)
  [[ $1 == upgrade ]] && options=(--with-new-pkgs)
  # apt reads "name+" as a package to install, unless one is really called that.
  [[ $1 != remove ]] || dpkg-query --show -- "${@:2}" >/dev/null || exit
  apt-get --simulate -o APT::Cmd::Pattern-Only=true "${options[@]}" "$1" -- "${@:2}" | grep -E '^(Inst|Remv) |upgraded,|already|not installed'
}

# dnf ends with code 1 both when it is told "no" and when it has failed.
dnf_plan() {
  local plan cache=/var/cache/dnf
  [[ $(realpath "$(type -P dnf)") != *dnf5 ]] || cache=/var/cache/libdnf5
  # It writes locks beside its lists and its history, so it gets links to the one and a copy of the other.
  [[ -d $scratch/cache ]] || { cp -rs "$cache" "$scratch/cache" && cp -r /var/lib/dnf "$scratch/state"; } 2>/dev/null || true
  local places=(--setopt={cachedir,system_cachedir}"=$scratch/cache" "--setopt=persistdir=$scratch/state" "--setopt=logdir=$scratch")
  plan=$(LC_ALL=C dnf --assumeno --cacheonly "${places[@]}" "$@" 2>&1) || [[ $plan == *'Operation aborted'* ]] || {
    printf '%s\nIf the lists of packages are missing or old, call RefreshPackages.\n' "$plan" >&2
    exit 1
  }
  sed -E '/^(Last metadata|Operation aborted|=+$|$)/d' <<<"$plan"
}

plan_with_manager() {
  local present
  case $manager:$1 in
    apt:*) apt_plan "$@" ;;
    dnf:install)
      mapfile -t present < <(installed_rpms "${@:2}")
      dnf_plan "$@"
      ((${#present[@]} == 0)) || dnf_plan upgrade "${present[@]}"
      ;;
    dnf:*) dnf_plan "$@" ;;
    zypper:upgrade) ZYPP_LOCKFILE_ROOT=$scratch zypper -nq --no-refresh "$(zypper_upgrade)" --dry-run ;;
    zypper:*) ZYPP_LOCKFILE_ROOT=$scratch zypper -nq --no-refresh "$1" --dry-run -- "${@:2}" ;;
    pacman:install) pacman -S --needed --print-format '%n %v' -- "${@:2}" ;;
    pacman:remove) pacman -R --cascade --print-format '%n %v' -- "${@:2}" ;;
    pacman:upgrade) pacman -Su --print-format '%n %v' ;;
  esac
}

# plan_package_change install|remove|upgrade NAME...
plan_package_change() {
  local manager
  find_manager
  cd / || exit
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  plan_with_manager "$@"
}
