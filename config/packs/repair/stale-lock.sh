# describe_stale_lock REAL-PATH: refuses a file that may be in use, or may be more than a lock.
describe_stale_lock() {
  local pid holders
  is_named_like_a_lock "$1" || refuse "$1 is not named like a lock or a PID file."
  [[ $1 != /var/lib/dpkg/* && $1 != /var/*/apt/* ]] || refuse "The locks of apt and dpkg end with their process, and their files must stay. FinishPackageRun mends an interrupted run."
  sees_all_processes || refuse "Only root can see whether $1 is in use."
  holders=$(holders_of "$1"; lock_holder "$1")
  [[ -z $holders ]] || refuse "$1 is held by PID ${holders%%$'\n'*}."
  if pid=$(pid_in "$1"); then
    [[ ! -d /proc/$pid ]] || refuse "$1 names PID $pid, which is running ($(cat "/proc/$pid/comm"))."
    echo "$1 names PID $pid, which is not running."
  elif (($(stat -c %s -- "$1") <= 128)); then
    echo "$1 names no PID, so only you can tell that the job which made it has ended."
  else
    refuse "$1 holds more than a lock does."
  fi
  echo "No process has it open. It was written by $(stat -c %U -- "$1") on $(date -r "$1" '+%F %T'), and is removed."
}

clear_stale_lock() {
  describe_stale_lock "$1" >/dev/null
  rm -- "$1"
  echo "Removed $1."
}
