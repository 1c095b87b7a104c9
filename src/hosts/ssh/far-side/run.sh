# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # The files that launcher.sh joins share their variables.
# Reads a request and starts its command. ../request.ts writes the request.
#
# The launcher must go on listening to the gateway, so it has three helpers: a waiter, which starts each command and
# says how it ended, and a relay for each stream. Forking is most of what a call costs a host, so they stay from one
# command to the next. The launcher passes requests to the waiter on descriptor 7, and the waiter wakes the relays on 8
# and 9. Once the launcher closes 7, each helper finishes its work and exits.

say() { printf '%s%s\n' "$mark" "$1"; }

# In hundredths of a second, on a clock that setting the date does not move.
read_clock() {
  IFS=' ' read -r clock _ < /proc/uptime
  clock=$(( 10#${clock/./} ))
}

# A request is the sizes of its two blocks, in 9 characters each, then the blocks: its terms, and its command.
# With a time limit, bash makes two system calls for each byte. A short request needs none: it comes in one packet.
read_request() {
  read -r -N 18 sizes || return
  terms_size=$(( 10#${sizes:0:9} ))
  size=$(( terms_size + 10#${sizes:9} ))
  if (( size < 1024 )); then read -r -N "$size" blocks; else read -r -t "$silence" -N "$size" blocks; fi
}

# A block's fields each end in a byte which UTF-8 never has.
take_terms() {
  local IFS=$'\376' -
  set -f
  # shellcheck disable=SC2086 # It is split into fields.
  set -- ${blocks:0:terms_size}
  id=$1 time_limit=$2 cap_kib=$3 tail_bytes=$4 keep_seconds=$5 is_text=$6 secrets=("${@:7}")
  request=${blocks:terms_size}
}

helpers_are_alive() { kill -0 "$waiter" && kill -0 "$out_relay" && kill -0 "$err_relay"; }

# Passes the request that was just read, and its letter, to the waiter.
start_command() {
  helpers_are_alive || start_helpers
  printf %s "$letter$sizes$blocks" >&7
  read_clock
  started_at=$clock
}

# What the launcher must know to stop the latest command, or to keep it as a task.
recall_command() {
  take_terms
  deadline=$(( started_at + time_limit ))
  relays=([out]=$out_relay)
  [[ $request == merge* ]] || relays[err]=$err_relay
}

dismiss_helpers() { exec 7>&-; }

# Only a process substitution can make a pipe, and "<(:)" makes an empty one.
start_helpers() {
  dismiss_helpers
  exec 5< <(:)
  exec 8> >(relay_each_command out)
  out_relay=$!
  exec 5< <(:)
  exec 9> >(exec 8>&- >&3; relay_each_command err)
  err_relay=$!
  exec 5< <(:)
  exec 7> /proc/$$/fd/5
  { exec <&5 5<&- 7>&-; wait_on_each_command; } &
  waiter=$!
  exec 5<&- 8>&- 9>&-
}

# The waiter. Each command gets a process group of its own. The letter "c" calls a function of ours instead.
wait_on_each_command() {
  # A signal that is caught, unlike one that is ignored, is as usual again in the command.
  trap : INT PIPE
  while read -r -N 1 letter && read_request && take_terms && open_output; do
    set -m
    {
      exec < /dev/null >&5 3>&- 4>&- 5>&- 8>&- 9>&-
      IFS=$'\376'
      set -f
      # shellcheck disable=SC2086 # It is split into fields.
      if [[ $letter == c ]]; then set -- $request; set +f; unset IFS; "$@"; exit; fi
      exec 2>&6 6>&-
      unset account maskers places relays secrets
      # shellcheck disable=SC2086 # It is split into fields.
      set -- $request
      source ../../../process/launcher-script/become-command.sh
    } &
    set +m
    exec 5>&- 6>&-
    wait $!
    code=$?
    if kill -0 -- -$! && ! command_has_ended; then say "exit $code untidy"; else say "exit $code"; fi
  done
  within "$silence" maskers_have_caught_up
  exit "$code"
}
