import { BECOME_COMMAND } from '../../../process/launcher-script.ts';
import { bash } from './bash.ts';

/** Reads a request and starts its command. ../request.ts writes the request. */
export const RUN_FUNCTIONS = bash`
say() { printf '%s%s\n' "$mark" "$1"; }

# In hundredths of a second, on a clock that setting the date does not move.
read_clock() {
  IFS=' ' read -r clock _ < /proc/uptime
  clock=$(( 10#\${clock/./} ))
}

# A block is its size in 9 characters, then fields that each end in a byte which UTF-8 never has.
read_block() { IFS= read -r -t "$silence" -N 9 "$1" && IFS= read -r -t "$silence" -N "$(( 10#\${!1} ))" "$1"; }

read_request() {
  local terms IFS=$'\376' -
  read_block terms && read_block request || return
  set -f
  set -- $terms
  id=$1 cap_kib=$3 tail_bytes=$4 keep_seconds=$5 is_text=$6 secrets=("\${@:7}")
  read_clock
  deadline=$(( clock + $2 ))
}

# The waiter starts the command in a process group of its own, and says how it ended. "call" runs a function of ours.
start_waiter() {
  open_output
  {
    set -m
    {
      exec < /dev/null >&5 3>&- 4>&- 5>&-
      IFS=$'\376'
      set -f
      if [[ $1 == call ]]; then set -- $request; set +f; unset IFS; "$@"; exit; fi
      exec 2>&6 6>&-
      unset account maskers places relays secrets
      set -- $request
      ${BECOME_COMMAND}
    } &
    set +m
    exec 5>&- 6>&-
    trap '' PIPE
    wait $!
    code=$?
    if kill -0 -- -$!; then say "exit $code untidy"; else say "exit $code"; fi
    exit $code
  } &
  waiter=$!
  exec 5>&- 6>&-
}
`;
