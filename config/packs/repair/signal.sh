# stat_field PID NUMBER: counted from the state, since the name before it may hold spaces.
stat_field() { sed 's/.*) //' "/proc/$1/stat" 2>/dev/null | cut -d ' ' -f "$2"; }

check_target() {
  local ancestor=$$
  [[ -d /proc/$1 ]] || refuse "There is no process $1."
  [[ $(stat_field "$1" 1) != Z ]] || refuse "PID $1 has ended, and waits for its parent, PID $(stat_field "$1" 2), to collect it."
  [[ $(unit_of "$1") != sysgate*.service ]] || refuse "PID $1 is part of sysgate. CancelTask stops one of its commands."
  while ((ancestor > 1)); do
    ((ancestor != $1)) || refuse "This call runs under PID $1."
    ancestor=$(stat_field "$ancestor" 2)
  done
}

# preview_signal PID SIGNAL: with the time of its start, so that the approval does not pass to a new process with that PID.
preview_signal() {
  check_target "$1"
  echo "$2 goes to $(cat "/proc/$1/comm") (PID $1), user $(stat -c %U "/proc/$1"), in $(unit_of "$1"). This cannot be undone."
  echo "It was started $(stat_field "$1" 20) ticks after the boot, and runs: $(command_line "$1" 300)"
}

# signal_process PID SIGNAL
signal_process() {
  local state
  check_target "$1"
  kill -s "$2" "$1"
  for _ in {1..30}; do
    sleep 0.1
    state=$(stat_field "$1" 1) || state=Z
    if [[ $state == Z ]]; then echo "Sent $2. PID $1 has ended."; return; fi
    [[ $2 == TERM || $2 == KILL || $2 == INT ]] || break
  done
  echo "Sent $2. PID $1 is still there, in state $state."
}
