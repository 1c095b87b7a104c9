# For each process: PID, state, parent, CPU ticks, pages in memory. The name in between may hold spaces.
# Triage's own process group is left out.
sample() {
  cat /proc/$$/stat /proc/[0-9]*/stat | sed 's/ (.*) / /' | awk 'NR == 1 { own = $4 } $4 != own { print $1, $2, $3, $13 + $14, $23 }'
}

check_load() {
  local before after start pid amount load cores total available hint
  start=$(date +%s%N) before=$(sample)
  sleep 0.5
  after=$(sample)
  read -r amount pid < <(awk -v ms=$((($(date +%s%N) - start) / 1000000)) \
    '$1 in ticks { print int(($4 - ticks[$1]) * 1000 / ms), $1 } { ticks[$1] = $4 }' <<<"$before"$'\n'"$after" | sort -rn)
  read -r load _ </proc/loadavg
  cores=$(grep -c '^cpu[0-9]' /proc/stat)
  if ((${load%.*} * 2 >= cores * 3 && amount < 2)); then
    note "The load is $load on $cores CPUs, but no process in sight is busy now."
  elif ((${load%.*} * 2 >= cores * 3)); then
    warning "The load is $load on $cores CPUs. The busiest process is $(process "$pid"), at $amount% of a CPU." "$(details "$pid")"
  elif ((amount >= 50)); then
    note "$(process "$pid") uses $amount% of a CPU." "$(details "$pid")"
  fi
  read -r total available < <(awk '/^Mem(Total|Available):/ { printf "%s ", $2 }' /proc/meminfo)
  if ((available * 10 < total)); then
    read -r pid _ _ _ amount < <(sort -k5,5rn <<<"$after")
    finding "$((available * 20 < total ? 1 : 2))" "Memory is short: $(mib "$available") of $(mib "$total") is available. The largest process is $(process "$pid"), with $(mib $((amount * $(getconf PAGESIZE) / 1024)))." "$(details "$pid")"
  fi
  read -r amount pid < <(awk '$2 == "Z" { n[$3]++ } END { for (parent in n) print n[parent], parent }' <<<"$after" | sort -rn)
  ((amount >= 20)) && warning "$(process "$pid") has $amount zombie children that it does not collect." "$(details "$pid")"
  read -r amount pid < <(awk '$2 == "D" && waits[$1]++ { n++; pid = $1 } END { print n + 0, pid }' <<<"$before"$'\n'"$after")
  ((amount >= 3)) && warning "$amount processes are stuck waiting for a disk or a mount, such as $(process "$pid")." "$(details "$pid")"
  hint='SearchJournal {"kernel":true}'
  [[ $pid ]] && hint=$(details "$pid")
  amount=$(sed -n 's/^full avg10=[^ ]* avg60=\([0-9]*\).*/\1/p' /proc/pressure/io)
  ((amount >= 25)) && warning "The disks are overloaded: all work waited for them $amount% of the last minute." "$hint"
  [[ -e /proc/1/comm && $(</proc/1/comm) != bwrap ]] || unseen 'other processes (they are hidden from this user or sandbox)'
}

check_open_files() {
  local pid holder count limit size link
  readlink /proc/1/fd/0 >/dev/null || unseen "the open files of other users' processes (they need root)"
  { grep -H '^Max open files' /proc/[0-9]*/limits; timeout 10 find /proc/[0-9]*/fd -mindepth 1 -maxdepth 1; } |
    awk '{ split($1, path, "/") } NF > 1 { limit[path[3]] = $4; next } { open[path[3]]++ }
      END { for (pid in open) if (limit[pid] + 0 > 8 && open[pid] >= 0.9 * limit[pid]) print pid, open[pid], limit[pid] }' |
    head -n 2 | while read -r holder count limit; do
    critical "$(process "$holder") has $count files open, and its limit is $limit." "$(details "$holder")"
  done
  read -r size link < <(timeout 10 find /proc/[0-9]*/fd -lname '* (deleted)' ! -lname '/memfd:*' -exec stat -Lc '%s %n' {} + | sort -rn)
  pid=${link#/proc/} pid=${pid%%/*}
  ((size >= 500 * 1024 * 1024)) && warning "$(process "$pid") holds $(mib $((size / 1024))) in $(readlink "$link")." "$(details "$pid")"
}

check_held_back() {
  local pid unit
  sample | awk '$2 == "T" { print $1 }' | while read -r pid; do
    grep -q '\.service$' "/proc/$pid/cgroup" && warning "$(process "$pid") was stopped by a signal, and does nothing until it gets CONT." "$(details "$pid")"
  done | head -n 2
  awk '$1 == "nr_periods" { all = $2 } $1 == "nr_throttled" && $2 > 20 && $2 * 2 > all { split(FILENAME, path, "/"); print path[6] }' \
    /sys/fs/cgroup/system.slice/*.service/cpu.stat </dev/null | head -n 2 | while read -r unit; do
    warning "$unit is held back by its CPU quota most of the time. Set: $(unit_settings "$unit")" "$(unit_hint "$unit")"
  done
}
