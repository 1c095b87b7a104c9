# yaml-language-server: $schema=sysgate.schema.json
# Served when there is no other config. Nothing here changes the machine.
metadata:
  name: sysgate
spec:
  instructions: These tools work on a Linux machine. Inspect it before you change anything.
  packs: [troubleshoot]
  builtins:
    systemd: { whereAvailable: true }
  tools:
    - name: SystemInfo
      description: Show the host name, distribution, kernel, CPUs, uptime and load.
      readOnly: true
      command: |
        echo "Host: $(uname -n)"
        echo "System: $(sed -n 's/^PRETTY_NAME=//p' /etc/os-release 2>/dev/null | tr -d '"')"
        echo "Kernel: $(uname -srm)"
        echo "CPUs: $(nproc)"
        IFS=. read -r up _ < /proc/uptime
        echo "Uptime: $((up / 86400)) days, $((up % 86400 / 3600)) hours, $((up % 3600 / 60)) minutes"
        echo "Load (1, 5, 15 minutes): $(cut -d ' ' -f 1-3 /proc/loadavg)"

    - name: DiskUsage
      description: Show used and free disk space on each file system.
      readOnly: true
      command: df -hP
      ignoreExitCodes: [1] # One mount that cannot be read should not hide the rest.

    - name: ListDisks
      description: List disks and partitions with their sizes and mount points.
      readOnly: true
      requires: [lsblk]
      command: lsblk -o NAME,TYPE,SIZE,FSTYPE,MOUNTPOINT

    - name: MemoryUsage
      description: Show total and available memory and swap.
      readOnly: true
      command: |
        while read -r name kib _; do
          case $name in
            MemTotal: | MemAvailable: | Cached: | SwapTotal: | SwapFree:) echo "$name $((kib / 1024)) MiB" ;;
          esac
        done < /proc/meminfo

    - name: TopProcesses
      description: List the processes that use the most CPU or memory.
      readOnly: true
      command: |
        if ps -o %cpu -p $$ > /dev/null 2>&1; then
          ps -eo pid,user,%cpu,%mem,etime,comm --sort=-%{{by}} | { read -r header; echo "$header"; head -n {{count}}; }
          exit
        fi
        # busybox's ps knows no shares of CPU or memory, so they are worked out from /proc.
        case {{by}} in cpu) column=2 ;; *) column=3 ;; esac
        echo 'PID %CPU %MEM COMMAND'
        { cat /proc/uptime /proc/meminfo /proc/self/smaps /proc/[0-9]*/stat 2> /dev/null || true; } | awk '
          NR == 1 { now = $1 * 100 }
          $1 == "MemTotal:" { total = $2 }
          $1 == "KernelPageSize:" && !page { page = $2 }
          /^[0-9]+ [(].*[)] / {
            pid = $1; name = $0
            sub(/^[0-9]+ [(]/, "", name); sub(/[)] [^)]*$/, "", name); sub(/^.*[)] /, "")
            printf "%d %.1f %.1f %s\n", pid, (now > $20 ? 100 * ($12 + $13) / (now - $20) : 0), 100 * $22 * page / total, name
          }' | sort -rn -k "$column" | head -n {{count}}
      parameters:
        - { name: by, description: What to sort by., enum: [cpu, mem], default: cpu }
        - { name: count, description: How many to list., type: integer, default: 10, min: 1, max: 100 }

    - name: FindProcess
      description: Find running processes by program name.
      readOnly: true
      command: |
        grep -siF -e {{name}} /proc/[0-9]*/comm | sed 's|^/proc/||; s|/comm:| |' | { grep . || echo 'No such process.'; }
      ignoreExitCodes: [1, 2] # No match, or a process ended during the search.
      parameters:
        - { name: name, description: Part of the program's name., maxLength: 15 }

    - name: NetworkInterfaces
      description: List network interfaces with their state and traffic.
      readOnly: true
      command: |
        tail -n +3 /proc/net/dev | tr ':' ' ' | while read -r name received _ _ _ _ _ _ _ sent _; do
          state=$(cat "/sys/class/net/$name/operstate" 2>/dev/null || true)
          echo "$name: state ${state:-unknown}, received $((received / 1024)) KiB, sent $((sent / 1024)) KiB"
        done

    - name: NetworkAddresses
      description: Show IP addresses and routes.
      readOnly: true
      requires: [ip]
      command: ip address && echo && ip route

    - name: ListeningPorts
      description: List the TCP and UDP ports that are open on this machine.
      readOnly: true
      requires: [ss]
      command: ss -tuln

  resources:
    - uri: sysgate://system/os-release
      description: The distribution and its version.
      command: cat /etc/os-release
    - uri: sysgate://system/load
      description: Load averages over 1, 5 and 15 minutes.
      command: cut -d ' ' -f 1-3 /proc/loadavg
      intervalSeconds: 30

  prompts:
    - name: health-check
      description: Look this machine over.
      template: Check this machine's load, memory, disk space and busiest processes. Say what needs attention, if anything.
