# process_details PID
process_details() {
  require_gnu
  local pid=$1 links child
  cd "/proc/$pid" 2>/dev/null || { echo "There is no process $pid, or it is hidden from this user."; exit 1; }
  field() { sed -n "s/^$1:\s*//p" status; }
  # The environment is left out, since it often holds secrets.
  echo "$(field Name) (PID $pid), user $(stat -c %U .), state $(field State)"
  echo "Runs: $(command_line "$pid" 400)"
  echo "Unit: $(grep -oE '[^/]+\.(service|scope)' cgroup | tail -n 1 | grep . || echo none)"
  echo "Parent: $(cat "/proc/$(field PPid)/comm" 2>/dev/null) (PID $(field PPid))"
  sed 's/.*) //' stat | awk -v ticks="$(getconf CLK_TCK)" '{
    getline uptime < "/proc/uptime"; age = uptime - $20 / ticks; used = ($12 + $13) / ticks
    printf "Started %.0f s ago. CPU: %.1f s, %.0f%% on average\n", age, used, (age > 0 ? 100 * used / age : 0) }'
  awk '/^Vm(RSS|HWM|Swap):/ { mib[$1] = $2 / 1024 } END { printf "Memory: %.0f MiB (peak %.0f, in swap %.0f)\n", mib["VmRSS:"], mib["VmHWM:"], mib["VmSwap:"] }' status
  echo "Threads: $(field Threads). Children: $(grep -lsE "^PPid:\s+$pid\$" /proc/[0-9]*/status | wc -l)"
  grep -lsE "^PPid:\s+$pid\$" /proc/[0-9]*/status | head -n 3 | cut -d / -f 3 | while read -r child; do
    echo "  Child $child: $(command_line "$child" 120 2>/dev/null)"
  done
  if ! links=$(find fd -mindepth 1 -printf '%l\n' 2>&1) && [[ $links == *'Permission denied'* ]]; then
    echo "Could not see: its open files, program and folder (they need root, or its own user)."
    exit 0
  fi
  echo "Program: $(readlink exe). Folder: $(readlink cwd)"
  grep -sE '^(read|write)_bytes' io | awk '{ printf "%s %.0f MiB%s", NR == 1 ? "Disk: read" : "written", $2 / 1048576, NR == 1 ? ", " : "\n" }'
  echo "Open files: $(grep -c . <<<"$links"), limit $(awk '/^Max open files/ { print $4 }' limits). Most often:"
  awk '{ sub(/:\[[0-9]*\]$/, ""); print }' <<<"$links" | sort | uniq -c | sort -rn | sed -n '1,10s/^ */  /p' | cut -c 1-200
}
