# Shows each part of a path, and leaves the last real one in $deepest.
walk() {
  local rest=${1#/} here=/
  while :; do
    if [[ ! -e $here && ! -L $here ]]; then
      if [[ ! -d ${here%/*}/ || -x ${here%/*}/ ]]; then printf '%q does not exist.\n' "$here"
      else printf 'Could not see: inside %q, which is closed to the user %s.\n' "${here%/*}" "$(id -un)"; fi
      return
    fi
    stat -c '%A %a %U:%G %N' -- "$here"
    [[ -L $here ]] || deepest=$here
    [[ $(ls -ld -- "$here") == ??????????+* ]] && echo "  ACL: $(getfacl -cp -- "$here" 2>/dev/null | paste -sd ' ' || echo 'present, but getfacl is not installed')"
    [[ $(lsattr -d -- "$here" 2>/dev/null | cut -d ' ' -f 1) == *[ia]* ]] && echo '  immutable or append-only (chattr)'
    [[ $rest ]] || return
    here=${here%/}/${rest%%/*}
    [[ $rest == */* ]] && rest=${rest#*/} || rest=
  done
}

# Who has the file open, and whether it is a lock that was left behind.
describe_use() {
  local holders pid
  holders=$(holders_of "$1")
  for pid in $(head -n 5 <<<"$holders"); do
    echo "Open in: $(cat "/proc/$pid/comm") (PID $pid), unit $(grep -oE '[^/]+\.(service|scope)' "/proc/$pid/cgroup" | tail -n 1 | grep . || echo none)"
  done
  if ! sees_all_processes; then echo "Could not see: whether other users' processes have it open (that needs root)."
  elif [[ -z $holders ]]; then echo 'No process has it open.'; fi
  pid=$(lock_holder "$1")
  [[ $pid ]] && echo "Locked by PID $pid."
  pid=$(pid_in "$1") || return
  if [[ -d /proc/$pid ]]; then echo "It names PID $pid, which is $(cat "/proc/$pid/comm")."
  else echo "It names PID $pid, which is not running: the lock is stale."; fi
}

# A script whose interpreter is missing fails as if the script itself were.
describe_interpreter() {
  local line
  [[ $(stat -c %A -- "$1") == *x* && -r $1 ]] && line=$(head -c 200 -- "$1" | tr -d '\0' | head -n 1) && [[ $line == '#!'* ]] || return
  [[ $line == *$'\r' ]] && { echo 'Its first line ends in a carriage return (Windows line ends), so its interpreter is not found.'; return; }
  read -r line _ <<<"${line:2}"
  [[ -x $line ]] || printf 'Its interpreter %q does not exist.\n' "$line"
}

# inspect_path PATH
inspect_path() {
  require_gnu
  local path=$1 real deepest
  [[ $path == /* && ${#path} -le 4096 ]] || { echo 'Give an absolute path of at most 4096 bytes, such as /var/lib/app.'; exit 1; }
  walk "$path"
  real=$(realpath -m -- "$path")
  if [[ $real != "$(realpath -ms -- "$path")" ]]; then
    echo 'Its links lead to:'
    walk "$real"
  fi
  [[ -e $real ]] && date -r "$real" "+$(stat -c %s -- "$real") bytes, written %F %T"
  [[ -f $real ]] && { describe_use "$real"; describe_interpreter "$real"; }
  # PID 1's mounts are the machine's; a sandbox may have made this process's own read-only.
  findmnt --task 1 --noheadings --output TARGET,FSTYPE,VFS-OPTIONS --target "$deepest" 2>/dev/null | tail -n 1 | tr -s ' ' | sed 's/^/Mount: /'
  [[ -e /sys/fs/selinux/enforce ]] && echo "SELinux: $(stat -c %C -- "$deepest")"
  exit 0
}
