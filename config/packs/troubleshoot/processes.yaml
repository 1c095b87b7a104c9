tools:
  # From /proc alone, since ss needs a netlink socket and is not on every machine.
  - name: PortOwner
    description: Show which process and unit listen on a port, or on every port.
    readOnly: true
    parameters:
      - { name: port, type: integer, required: false, min: 1, max: 65535 }
    command: |
      set +e
      export LC_ALL=C
      find / -maxdepth 0 -printf '' 2>/dev/null || { echo "This tool needs GNU's find and coreutils, and this machine has others, such as busybox's."; exit 1; }
      shopt -s nullglob
      # Each line: protocol, address, port, user ID, inode. The kernel prints addresses in words of reversed bytes.
      listeners=$(awk -v wanted={{#if port}}{{port}}{{else}}0{{/if}} '
        function number(hex,  at, sum) { for (at = 1; at <= length(hex); at++) sum = sum * 16 + index("123456789ABCDEF", substr(hex, at, 1)); return sum }
        function address(hex,  at, text) {
          if (length(hex) == 8) return number(substr(hex, 7, 2)) "." number(substr(hex, 5, 2)) "." number(substr(hex, 3, 2)) "." number(substr(hex, 1, 2))
          for (at = 1; at < 32; at += 8) text = text sprintf(":%x:%x", number(substr(hex, at + 6, 2) substr(hex, at + 4, 2)), number(substr(hex, at + 2, 2) substr(hex, at, 2)))
          if (!sub(/(:0)(:0)+:?/, "::", text) || text !~ /^::/) text = substr(text, 2)
          return "[" text "]"
        }
        $4 == (FILENAME ~ /tcp/ ? "0A" : "07") && split($2, own, ":") && (!wanted || number(own[2]) == wanted) {
          print substr(FILENAME, 11, 3), address(own[1]), number(own[2]), $8, $10
        }' /proc/net/{tcp,udp} /proc/net/{tcp,udp}[6] | sort -k3,3n -k1,2 -u)
      [[ $listeners ]] || { echo 'Nothing listens{{#if port}} on port {{port}}{{/if}}.'; exit; }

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
          echo "$line: $(cat "/proc/$pid/comm") (PID $pid), unit ${unit:-none}, user $(stat -c %U "/proc/$pid"){{#if port}}, runs: $(tr '\0\n' '  ' <"/proc/$pid/cmdline" | cut -c 1-200){{/if}}"
        else
          # Anyone may ask the kernel for a socket's control group.
          unit=$(ss -Hlne --tcp --udp 2>/dev/null | grep -F " ino:$inode " | grep -oE '[^/ ]+\.(service|scope|socket)' | tail -n 1)
          echo "$line: unit ${unit:-unknown}, user $(id -nu "$uid" 2>/dev/null || echo "$uid"). Could not see: its process (that needs root)."
        fi
      done
      (($(wc -l <<<"$listeners") <= 40)) || echo 'There are more. Give a port.'

  - name: ProcessDetails
    description: Show what a process is, its unit, and the memory, CPU and files that it uses.
    readOnly: true
    parameters:
      - { name: pid, type: integer, min: 1 }
    command: |
      set +e
      export LC_ALL=C
      find / -maxdepth 0 -printf '' 2>/dev/null || { echo "This tool needs GNU's find and coreutils, and this machine has others, such as busybox's."; exit 1; }
      cd /proc/{{pid}} 2>/dev/null || { echo 'There is no process {{pid}}, or it is hidden from this user.'; exit 1; }
      field() { sed -n "s/^$1:\s*//p" status; }
      # The environment is left out, since it often holds secrets.
      echo "$(field Name) (PID {{pid}}), user $(stat -c %U .), state $(field State)"
      echo "Runs: $(tr '\0\n' '  ' <cmdline | cut -c 1-400)"
      echo "Unit: $(grep -oE '[^/]+\.(service|scope)' cgroup | tail -n 1 | grep . || echo none)"
      echo "Parent: $(cat "/proc/$(field PPid)/comm" 2>/dev/null) (PID $(field PPid))"
      sed 's/.*) //' stat | awk -v ticks="$(getconf CLK_TCK)" '{
        getline uptime < "/proc/uptime"; age = uptime - $20 / ticks; used = ($12 + $13) / ticks
        printf "Started %.0f s ago. CPU: %.1f s, %.0f%% on average\n", age, used, (age > 0 ? 100 * used / age : 0) }'
      awk '/^Vm(RSS|HWM|Swap):/ { mib[$1] = $2 / 1024 } END { printf "Memory: %.0f MiB (peak %.0f, in swap %.0f)\n", mib["VmRSS:"], mib["VmHWM:"], mib["VmSwap:"] }' status
      echo "Threads: $(field Threads). Children: $(grep -lsE '^PPid:\s+{{pid}}$' /proc/[0-9]*/status | wc -l)"
      if ! links=$(find fd -mindepth 1 -printf '%l\n' 2>&1) && [[ $links == *'Permission denied'* ]]; then
        echo "Could not see: its open files, program and folder (they need root, or its own user)."
        exit 0
      fi
      echo "Program: $(readlink exe). Folder: $(readlink cwd)"
      grep -sE '^(read|write)_bytes' io | awk '{ printf "%s %.0f MiB%s", NR == 1 ? "Disk: read" : "written", $2 / 1048576, NR == 1 ? ", " : "\n" }'
      echo "Open files: $(grep -c . <<<"$links"), limit $(awk '/^Max open files/ { print $4 }' limits). Most often:"
      sed 's/:\[[0-9]*\]$//' <<<"$links" | sort | uniq -c | sort -rn | sed -n '1,10s/^ */  /p' | cut -c 1-200
