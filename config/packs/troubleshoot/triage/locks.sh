lock_files() {
  local folders=(/run /tmp /var/{tmp,lib,spool,cache} /srv /opt)
  timeout 5 find "${folders[@]}" -maxdepth 3 \( -name node_modules -o -name docker -o -name containerd \) -prune -o \
    \( -name '*.lock' -o -name '*.lck' -o -name '*.pid' -o -name lock -type f -o -path '/run/lock/*' -type f \) -print | head -n 200
}

check_locks() {
  local file pid waiter
  # In a sandbox of its own, every PID would seem to be gone.
  [[ -e /proc/1/comm && $(</proc/1/comm) != bwrap ]] || return
  lock_files | while IFS= read -r file; do
    pid=$(pid_in "$file") && [[ ! -d /proc/$pid ]] &&
      note "$file is a stale lock: it names PID $pid, which is not running." "$(call InspectPath path "$file")"
  done | head -n 3
  awk '$2 != "->" { holder = $5; next } holder > 0 && !seen[holder]++ { print $6, holder }' /proc/locks | head -n 2 | while read -r waiter pid; do
    if [[ -d /proc/$pid ]]; then warning "$(process "$waiter") waits for a file lock that $(process "$pid") holds." "$(details "$pid")"
    else warning "$(process "$waiter") waits for a file lock." "$(details "$waiter")"; fi
  done
  check_database_sessions
}

# PostgreSQL says in each session's title what it does.
check_database_sessions() {
  local sessions waiting idle pid most
  sessions=$(grep -lsx postgres /proc/[0-9]*/comm | cut -d / -f 3 | while read -r pid; do echo "$pid $(tr -d '\0' <"/proc/$pid/cmdline")"; done |
    grep -E '\[local\]|\([0-9]+\)')
  waiting=$(grep -cE ' waiting *$' <<<"$sessions")
  idle=$(grep -m 1 'idle in transaction' <<<"$sessions") || idle=$(grep -m 1 -vE ' (waiting|idle) *$' <<<"$sessions")
  ((waiting > 0)) && warning "$waiting PostgreSQL sessions wait for a lock.${idle:+ It may be held by PID $idle}" "$(details "$(grep -oE -m 1 '^[0-9]+' <<<"${idle:-$sessions}")")"
  most=$(cat /etc/postgresql/*/*/{postgresql.conf,conf.d/*.conf} /var/lib/pgsql/data/postgresql.con[f] /var/lib/postgresql/*/*/postgresql.auto.conf </dev/null |
    sed -nE "s/^\s*max_connections\s*=?\s*'?([0-9]+).*/\1/p" | tail -n 1)
  # Three are kept for superusers.
  [[ $sessions ]] && ((most > 0 && ($(wc -l <<<"$sessions") + 3) * 10 >= most * 9)) || return
  idle=$(sed -E 's/^[0-9]+ postgres: ([^ ]+: )?//; s/\([0-9]+\)//; s/ +$//' <<<"$sessions" | sort | uniq -c | sort -rn | head -n 1 | tr -s ' ')
  warning "PostgreSQL has $(wc -l <<<"$sessions") sessions, and max_connections is $most. The most alike, by user, database, client and state:$idle" "$(details "${sessions%% *}")"
}
