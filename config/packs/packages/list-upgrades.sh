list_upgrades() {
  local manager
  find_manager
  case $manager in
    apt)
      apt-get --simulate dist-upgrade |
        awk '$1 == "Inst" && $3 ~ /^\[/ { gsub(/[][(]/, ""); print (/[Ss]ecurity/ ? "security: " : "upgrade: ") $2, $3, "->", $4 }' | sort
      ;;
    dnf) dnf -q check-update || (($? == 100)) ;;
    zypper) zypper -nq --no-refresh list-updates ;;
    pacman) pacman -Qu || (($? == 1)) ;;
  esac | awk 'NF && ++lines <= 60; END { if (!lines) print "No upgrades are known."; if (lines > 60) print "And " lines - 60 " more." }'
}
