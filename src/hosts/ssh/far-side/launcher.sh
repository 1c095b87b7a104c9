# shellcheck shell=bash
# The shell that runs on a host, for as long as its connection lasts. It runs one command at a time, and leads the
# session in which they run. It needs bash and a few of coreutils' or busybox's programs, and is never written to disk.
#
# The gateway sends single letters, some followed by a request. The end of stdin stops the command, and so does a link
# that stays silent, since the gateway sends a dot every few seconds. The launcher answers with lines that start with
# a random mark, in the midst of the command's output. No command can know the mark, so none can forge an answer.
#
# launcher.ts sets mark, silence and report_bytes before the first line.

LC_ALL=C
places=("${1:-/var/tmp}" /tmp /dev/shm)
account=("$UID" "${@:2}")
PATH=$5:/usr/bin:/bin
unset OLDPWD SHLVL script
export -n PATH
declare -A relays
cd /

source ../../../process/launcher-script/pipeline.sh
source ./stop.sh
source ./output.sh
source ./task.sh
source ./follow.sh
source ./facts.sh
source ./run.sh

exec 3>&2 2> /dev/null 4<> <(:)
trap 'end_command; leave' TERM HUP
say ready >&3
printf -v account '\t%s' "${account[@]}"
say "ready$account"
sweep_tasks

# r: run a command. t: run it as a task. d: make the running one a task. c: call a function of ours.
# l: ask whether the last command has left processes running. w: wait for news of tasks.
while read -r -t "$silence" -N 1 letter; do
  case $letter in
    '?') say here ;;
    l) command_has_ended || say left ;;
    w) read_request || break; watch_tasks || break ;;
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
