import { PIPELINE_FUNCTIONS } from '../../../process/launcher-script.ts';
import { bash } from './bash.ts';
import { FACT_FUNCTIONS } from './facts.ts';
import { OUTPUT_FUNCTIONS } from './output.ts';
import { RUN_FUNCTIONS } from './run.ts';
import { STOP_FUNCTIONS } from './stop.ts';
import { TASK_FUNCTIONS } from './task.ts';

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
    r | c) read_request || break; start_command ;;
    t)
      read_request || break
      take_terms
      find_task "$id" && { folder=; say kept; leave; }
      claim_task "$id" "$keep_seconds" && start_command
      [[ $folder ]] && become_keeper
      say unkept
      ;;
    d) take_terms; claim_task "$id" "$keep_seconds" && become_keeper; say unkept ;;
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
