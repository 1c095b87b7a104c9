sees_all_processes() { readlink /proc/1/fd/0 >/dev/null 2>&1; }

# holders_of REAL-PATH: the PIDs that have it open.
holders_of() {
  # find fails whenever a process ends under it.
  { timeout 10 find /proc/[0-9]*/fd -mindepth 1 -printf '%h %l\n' 2>/dev/null || true; } |
    WANTED=$1 awk '{ split($1, path, "/") } substr($0, length($1) + 2) == ENVIRON["WANTED"] && !seen[path[3]]++ { print path[3] }'
}

# lock_holder PATH: the PID that has locked it through the kernel. An overlay reports another device, so only inodes are compared.
lock_holder() {
  awk -v inode="$(stat -Lc %i -- "$1" 2>/dev/null)" '$2 != "->" && split($6, file, ":") && file[3] == inode { print $5; exit }' /proc/locks
}

is_named_like_a_lock() { [[ ${1,,} =~ [./_-](lock|lck|pid|pidfile|lockfile)$ || $1 =~ ^(/var)?(/run)?/lock/. ]]; }

# pid_in PATH: the PID on the first line of a lock file.
pid_in() { is_named_like_a_lock "$1" && [[ -f $1 && -r $1 ]] && head -c 64 -- "$1" | head -n 1 | tr -d ' \0' | grep -xE '[1-9][0-9]{0,6}'; }
