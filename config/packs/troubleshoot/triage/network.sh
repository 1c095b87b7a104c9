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
  elif [[ ! -r /etc/resolv.conf ]]; then
    unseen '/etc/resolv.conf (no permission)'
  elif ! grep -qE '^\s*nameserver\s' /etc/resolv.conf; then
    warning 'Names cannot be resolved: /etc/resolv.conf has no nameserver.' "$(read_hint /etc/resolv.conf)"
  elif ! grep -E '^\s*nameserver\s' /etc/resolv.conf | grep -qvE '\s127\.0\.(0\.(1|53)|1\.1)\s*$' && ! grep -qE '^ *[0-9]+: [0-9A-F]+:0035 ' /proc/net/udp /proc/net/udp6; then
    warning 'Names cannot be resolved: /etc/resolv.conf names only this machine, and nothing listens on port 53.' 'PortOwner {"port":53}'
  fi
  used=$(</proc/sys/net/netfilter/nf_conntrack_count) most=$(</proc/sys/net/netfilter/nf_conntrack_max)
  ((most > 0 && used * 10 >= most * 9)) && critical "The firewall's connection table holds $used of $most entries." 'SearchJournal {"kernel":true,"text":"conntrack"}'
  ss -Hltn | awk '$3 > 0 && $2 > $3 { sub(/.*:/, "", $4); print $4 }' | sort -u | head -n 2 | while read -r name; do
    critical "The program on port $name does not accept its connections: their queue is full." "PortOwner {\"port\":$name}"
  done
  name=$(grep -E '^\s*hosts:' /etc/nsswitch.conf)
  if [[ $name && ! ($name =~ dns|resolve && $name =~ files|resolve) ]]; then
    warning "Some names cannot be resolved: /etc/nsswitch.conf leaves out files or dns: $name" "$(read_hint /etc/nsswitch.conf)"
  fi
  name=$({ ip route; ip -6 route; } | grep -E '^(blackhole|unreachable|prohibit) ' | head -n 3 | paste -sd ';')
  [[ $name ]] && note "These routes discard their traffic: $name"
  name=$(tc qdisc show | grep -E '^qdisc (netem|tbf) ' | head -n 1)
  [[ $name ]] && warning "Traffic is slowed or dropped on purpose: $name"
  read -r used most </proc/sys/net/ipv4/ip_local_port_range
  ((most > 0 && most - used < 1000)) && warning "Outgoing connections have only the ports $used to $most (net.ipv4.ip_local_port_range)." 'SearchFiles {"path":"/etc","text":"ip_local_port_range"}'
  read -r used name < <(ss -Htn state close-wait | awk '{ sub(/.*:/, "", $3); print $3 }' | sort | uniq -c | sort -rn)
  ((used >= 50)) && warning "The program on port $name leaves $used connections open that their clients have closed." "PortOwner {\"port\":$name}"
  unseen 'whether other hosts answer (never checked)'
}

check_firewall() {
  local rules port rule
  rules=$(timeout 5 nft list ruleset) || { unseen 'firewall rules (FirewallRules shows them)'; return; }
  ss -Hltun | awk '{ sub(/.*:/, "", $5); print $5 }' | sort -un | head -n 40 | while read -r port; do
    rule=$(awk -v port="$port" -v verdictOnly=1 "$FIREWALL_AWK" <<<"$rules" | mask)
    [[ $rule ]] && note "A program listens on port $port, and the firewall may block it: ${rule:0:160}" "FirewallRules {\"port\":$port}"
  done | head -n 3
}
