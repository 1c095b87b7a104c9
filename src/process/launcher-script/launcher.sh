# shellcheck shell=bash
# A small shell that starts commands one at a time. Forking it is far cheaper than forking Node, and it can give a
# command real pipes, where Node gives sockets on which /dev/stdout and /dev/stderr fail.
#
# It leads a session of its own. Descriptor 3 is the control socket, 4 the lifeline, 5 and 6 the output pipes.
# Each round it forks a child and says its PID; the child reads a request and becomes the command; the shell says the
# exit code and waits for a blank line, repeating the code for any other.
# Only the child ever holds a request, so no call sees anything of another.

LC_ALL=C
unset OLDPWD SHLVL

# Descriptors that the gateway itself inherited are no command's business.
for fd in /proc/"$$"/fd/*; do
  fd=${fd##*/}
  (( fd <= 4 )) || exec {fd}>&-
done

signal_session() {
  local signal=$1 file stat pid
  local -A targets=()
  for file in /proc/[0-9]*/stat; do
    stat=; read -r -d '' stat < "$file"
    pid=${stat%% *}
    # shellcheck disable=SC2086 # It is split into fields.
    set -- ${stat##*') '}
    [[ $4 == "$$" && $1 != Z && $pid != "$BASHPID" ]] || continue
    if [[ $3 == "$$" ]]; then targets[$pid]=; else targets[-$3]=; fi
  done
  (( ${#targets[@]} )) && kill -s "$signal" -- "${!targets[@]}"
}

# When the lifeline closes, on purpose or because its holder died, the whole session ends.
end_with_lifeline() {
  trap '' TERM HUP INT
  # A pipe to pause on. It is made now, since by then no process may be left to fork.
  exec 5<> <(:)
  read -r -u 4
  kill -s KILL $$
  signal_session TERM || return
  for pause in 0.01 0.04 0.15 0.3 0.5 1; do
    read -r -t $pause -u 5
    signal_session 0 || return
  done
  for _ in {1..20}; do
    signal_session KILL || return
    read -r -t 0.02 -u 5
  done
}

source ./pipeline.sh

end_with_lifeline 3>&- &
# Two empty pipes. They are read to their end, since waiting for a process substitution can hang.
exec 4>&- 5< <(:) 6< <(:)
read -r -u 5
read -r -u 6

# A request is its size in 9 characters, then fields that each end in a byte which UTF-8 never has.
IFS=$'\376'
set -f
while :; do
  set -m
  # Not a function, which each child would first copy.
  { {
    read -r -N 9 -u 3 request && read -r -N "$request" -u 3 request || exit
    # shellcheck disable=SC2086 # It is split into fields.
    set -- $request
    if [[ $1 ]]; then exec 2>&1 3>&- 5<&- 6<&- 7>&-; else exec 2>&7 3>&- 5<&- 6<&- 7>&-; fi
    source ./become-command.sh
  } & } > /dev/fd/5 7> /dev/fd/6
  set +m
  echo $! >&3
  wait $!
  code=$? again='?'
  while [[ $again ]]; do
    echo $code >&3
    read -r -u 3 again || exit
  done
  unset code again
done
