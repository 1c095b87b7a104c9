# firewall_rules [PORT]
firewall_rules() {
  local rules more program programs=(iptables-save ip6tables-save) wasRead=
  PATH+=:/usr/sbin:/sbin
  if has nft; then
    rules=$(nft list ruleset 2>/dev/null) && wasRead=1
    # nft shows what today's iptables has set, but not the tables of the older kind.
    programs=()
    [[ -e /proc/net/ip_tables_names ]] && programs=(iptables-legacy-save ip6tables-legacy-save)
  fi
  for program in "${programs[@]}"; do
    has "$program" || continue
    if more=$("$program" -c 2>/dev/null); then rules+=$'\n'$more wasRead=1
    else echo "Could not see: the rules of $program (they need root)."; fi
  done
  if [[ $wasRead ]]; then mask <<<"$rules" | awk -v port="$1" "$FIREWALL_AWK"
  elif has nft; then echo 'Could not see: the firewall (it needs root, or a profile with CAP_NET_ADMIN).'
  elif ! has iptables-save; then echo 'Could not see: the firewall (neither nft nor iptables is installed).'; fi
  return 0
}
