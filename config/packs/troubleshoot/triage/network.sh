check_network() {
  local name state used most
  if ! grep -vE '^ *(lo|sit0|tunl0|ip6tnl0):' /proc/net/dev | grep -q :; then
    unseen 'the network (only loopback is visible)'
  else
    awk '$2 == "00000000" && $8 == "00000000" || $1 ~ /^0+$/ && $2 == "00" && $NF != "lo" { found = 1 } END { exit found }' \
      /proc/net/route /proc/net/ipv6_rout[e] && warning 'There is no default route, so other networks cannot be reached.' 'SearchJournal {"text":"dhcp|link is|carrier"}'
    awk 'NR > 1 && $2 == "00000000" { print $1 }' /proc/net/route | while read -r name; do
      state=$(<"/sys/class/net/$name/operstate")
      [[ $state == *down ]] && critical "The default route's interface $name has no link." "$(call SearchJournal text "$name")"
    done
  fi
  if [[ ! -e /etc/resolv.conf ]]; then
    warning 'Names cannot be resolved: /etc/resolv.conf is missing, or is a broken link.' 'InspectPath {"path":"/etc/resolv.conf"}'
  elif ! grep -qE '^\s*nameserver\s' /etc/resolv.conf; then
    warning 'Names cannot be resolved: /etc/resolv.conf has no nameserver.' 'ReadSystemFile {"path":"/etc/resolv.conf"}'
  elif ! grep -E '^\s*nameserver\s' /etc/resolv.conf | grep -qvE '\s127\.0\.(0\.(1|53)|1\.1)\s*$' && ! grep -qE '^ *[0-9]+: [0-9A-F]+:0035 ' /proc/net/udp /proc/net/udp6; then
    warning 'Names cannot be resolved: /etc/resolv.conf names only this machine, and nothing listens on port 53.' 'PortOwner {"port":53}'
  fi
  used=$(</proc/sys/net/netfilter/nf_conntrack_count) most=$(</proc/sys/net/netfilter/nf_conntrack_max)
  ((most > 0 && used * 10 >= most * 9)) && critical "The firewall's connection table holds $used of $most entries." 'SearchJournal {"kernel":true,"text":"conntrack"}'
  ss -Hltn | awk '$3 > 0 && $2 > $3 { sub(/.*:/, "", $4); print $4 }' | sort -u | head -n 2 | while read -r name; do
    critical "The program on port $name does not accept its connections: their queue is full." "PortOwner {\"port\":$name}"
  done
  unseen 'firewall rules, and whether other hosts answer (never checked)'
}
