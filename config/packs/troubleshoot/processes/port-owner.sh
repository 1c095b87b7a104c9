# port_owner [PORT]: from /proc alone, since ss needs a netlink socket and is not on every machine.
port_owner() {
  require_gnu
  local port=$1 listeners holders protocol address number uid inode line pid unit
  shopt -s nullglob
  listeners=$(awk -v wanted="${port:-0}" "$LISTENERS_AWK" /proc/net/{tcp,udp} /proc/net/{tcp,udp}[6] | sort -k3,3n -k1,2 -u)
  [[ $listeners ]] || {
    echo "Nothing listens${port:+ on port $port}."
    [[ $port ]] && echo "  Next: SearchFiles {\"path\":\"/etc\",\"text\":\"$port\"}" | addressed
    exit 0
  }

  holders=$(timeout 15 find /proc/[0-9]*/fd -lname 'socket:*' -printf '%l %h\n' 2>/dev/null | sort -t / -k3,3n)
  head -n 40 <<<"$listeners" | while read -r protocol address number uid inode; do
    line="$protocol $address:$number"
    [[ $address == 127.* || $address == '[::1]' ]] && line+=' (this machine only)'
    # systemd keeps a copy of each socket that it opened for a service, so PID 1 comes last.
    pid=$(grep -F "socket:[$inode] " <<<"$holders" | cut -d / -f 3 | awk '$1 != 1 && !pid { pid = $1 } END { print pid ? pid : $1 }')
    if [[ $pid == 1 ]] && unit=$(systemctl list-sockets --no-legend --full 2>/dev/null | grep -E "^\S*:$number\s" | grep -oE '\S+\.socket'); then
      echo "$line: systemd, for ${unit//$'\n'/ }"
    elif [[ $pid ]]; then
      unit=$(grep -oE '[^/]+\.(service|scope)' "/proc/$pid/cgroup" | tail -n 1)
      echo "$line: $(cat "/proc/$pid/comm") (PID $pid), unit ${unit:-none}, user $(stat -c %U "/proc/$pid")${port:+, runs: $(command_line "$pid" 200)}"
    else
      # Anyone may ask the kernel for a socket's control group.
      unit=$(ss -Hlne --tcp --udp 2>/dev/null | grep -F " ino:$inode " | grep -oE '[^/ ]+\.(service|scope|socket)' | tail -n 1)
      echo "$line: unit ${unit:-unknown}, user $(id -nu "$uid" 2>/dev/null || echo "$uid"). Could not see: its process (that needs root)."
    fi
  done
  (($(wc -l <<<"$listeners") <= 40)) || echo 'There are more. Give a port.'
}
