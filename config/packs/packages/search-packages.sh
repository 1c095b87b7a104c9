# search_packages TEXT
search_packages() {
  local manager
  find_manager
  case $manager in
    apt) apt-cache search -- "$1" | sort ;;
    dnf) dnf -q search "$1" ;;
    zypper) zypper -nq --no-refresh search -- "$1" || (($? == 104)) ;;
    pacman) pacman -Ss -- "$1" || (($? == 1)) ;;
  esac | awk 'NR <= 40; END { if (!NR) print "No package matches."; if (NR > 40) print NR - 40 " more lines. Narrow the search." }'
}
