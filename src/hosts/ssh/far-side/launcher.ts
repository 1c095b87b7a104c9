import { BECOME_COMMAND, PIPELINE_FUNCTIONS } from '../../../process/launcher-script.ts';
import { bash } from './bash.ts';
import { FACT_FUNCTIONS } from './facts.ts';
import { OUTPUT_FUNCTIONS } from './output.ts';
import { TASK_FUNCTIONS } from './task.ts';

/** Stops a command: everything in the launcher's session, apart from the launcher's own process group. */
const STOP_FUNCTIONS = bash`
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
    set -- \${stat##*') '}
    [[ $4 == $$ && $3 != $$ && $1 != Z ]] && groups[-$3]=
  done
  (( \${#groups[@]} )) && kill -s "$signal" -- "\${!groups[@]}"
}

command_has_ended() { ! signal_command 0; }
kill_command() { ! signal_command KILL; }

end_command() {
  [[ $waiter ]] || return
  signal_command TERM && { within 2 command_has_ended || within 1 kill_command; }
  (( \${#secrets[@]} )) && within 1 relays_have_ended
  within "$silence" finish_relays
}

leave() {
  trap '' TERM
  kill -s TERM 0
  exit 0
}
`;

const RUN_FUNCTIONS = bash`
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
      unset places relays secrets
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

/**
 * The shell that runs on a host, for as long as its connection lasts. It runs one command at a time, and leads the
 * session in which they run. It needs bash and a few of coreutils' or busybox's programs, and is never written to disk.
 *
 * The gateway sends single letters, some followed by a request. The end of stdin stops the command, and so does a link
 * that stays silent, since the gateway sends a dot every few seconds. The launcher answers with lines that start with
 * a random mark, in the midst of the command's output. No command can know the mark, so none can forge an answer.
 */
export const launcherScript = (mark: string, silenceSeconds: number): string => bash`
LC_ALL=C
mark=$'\376'${mark} silence=${silenceSeconds} places=("\${1:-/var/tmp}" /tmp /dev/shm)
account=("$UID" "\${@:2}")
PATH=$5:/usr/bin:/bin
unset OLDPWD SHLVL script
export -n PATH
declare -A relays
cd /
${PIPELINE_FUNCTIONS}${STOP_FUNCTIONS}${OUTPUT_FUNCTIONS}${TASK_FUNCTIONS}${FACT_FUNCTIONS}${RUN_FUNCTIONS}
exec 3>&2 2> /dev/null 4<> <(:)
trap 'end_command; leave' TERM HUP
say ready >&3
printf -v account '\t%s' "\${account[@]}"
say "ready$account"
sweep_tasks

while read -r -t "$silence" -N 1 letter; do
  case $letter in
    '?') say here ;;
    r) read_request || break; start_waiter ;;
    c) read_request || break; start_waiter call ;;
    t)
      read_request || break
      find_task "$id" && { folder=; say kept; leave; }
      claim_task "$id" "$keep_seconds" && start_waiter
      [[ $folder ]] && become_keeper
      say unkept
      ;;
    d) claim_task "$id" "$keep_seconds" && become_keeper; say unkept ;;
  esac
done
end_command
leave
`;

/**
 * What the first bash reads from stdin. It becomes a second one, with no environment and a session of its own, which
 * reads the launcher in one piece.
 */
export const bootstrap = (scriptBytes: number): string => bash`{
(( BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404 )) || { echo "sysgate: old bash $BASH_VERSION" >&2; exit 1; }
read -r stat < /proc/$$/stat || { echo 'sysgate: no /proc' >&2; exit 1; }
set -- \${stat##*') '}
if [[ $4 == $$ ]]; then set --; else set -- setsid; fi
exec -c "$@" "$BASH" --norc --noprofile -c 'IFS= read -r -N ${scriptBytes} script && eval "$script"' sysgate-launcher \
  "$TMPDIR" "$USER" "$HOME" "$SHELL" "$PATH"
}
`;
