# shellcheck shell=bash
# shellcheck disable=SC2154 # The files that launcher.sh joins share their variables.
# Stops a command: everything in the launcher's session, apart from the launcher's own process group.

pause() { read -r -t "$1" -u 4; }

# Repeats a check until it holds, for about so many seconds.
within() {
  local round=0 end
  read_clock
  end=$(( clock + $1 * 100 ))
  while (( clock < end )); do
    "$2" && return
    if (( round++ < 5 )); then pause 0.01; else pause 0.1; fi
    read_clock
  done
  return 1
}

signal_command() {
  local signal=$1 file stat
  local -A groups=()
  for file in /proc/[0-9]*/stat; do
    stat=; read -r -d '' stat < "$file"
    # shellcheck disable=SC2086 # It is split into fields.
    set -- ${stat##*') '}
    [[ $4 == "$$" && $3 != "$$" && $1 != Z ]] && groups[-$3]=
  done
  (( ${#groups[@]} )) && kill -s "$signal" -- "${!groups[@]}"
}

command_has_ended() { ! signal_command 0; }
kill_command() { ! signal_command KILL; }

end_command() {
  [[ $waiter ]] || return
  recall_command
  dismiss_helpers
  signal_command TERM && { within 2 command_has_ended || within 1 kill_command; }
  # The waiter stays until the maskers have caught up.
  (( ${#secrets[@]} )) && within "$silence" waiter_has_ended && within 2 relays_have_ended
  within "$silence" finish_relays
}

leave() {
  trap '' TERM
  kill -s TERM 0
  exit 0
}
