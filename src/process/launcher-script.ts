/** The functions that `pipelineOver` in request.ts calls. */
export const PIPELINE_FUNCTIONS = `
become_program() {
  [[ $1 == */* ]] || hash -- "$1" 2> /dev/null || { echo "$1: command not found" >&2; exit 127; }
  exec -- "$@"
}

# As pipefail does, but a writer that SIGPIPE ended has not failed.
exit_as_pipeline() {
  local status result=0
  for status in "\${@:1:$#-1}"; do (( status == 0 || status == 141 )) || result=$status; done
  exit $(( \${!#} ? \${!#} : result ))
}
`;

/** Turns a shell whose arguments are a request's fields into that command. */
export const BECOME_COMMAND = `
    cd -- "$2" 2>&- || { echo "Cannot enter the working directory $2." >&2; exit 126; }
    unset OLDPWD IFS
    [[ -z $3 ]] || exec < <(exec 2>&-; printf %s "$3")
    (( $4 == 0 )) || export -- "\${@:6:$4}"
    [[ $5 ]] || become_program "\${@:6+$4}"
    # It names its words by position alone.
    eval "$5"'; exit_as_pipeline "\${PIPESTATUS[@]}"'
`;

/**
 * A small shell that starts commands one at a time. Forking it is far cheaper than forking Node, and it can give a
 * command real pipes, where Node gives sockets on which /dev/stdout and /dev/stderr fail.
 *
 * It leads a session of its own. Descriptor 3 is the control socket, 4 the lifeline, 5 and 6 the output pipes.
 * Each round it forks a child and says its PID; the child reads a request and becomes the command; the shell says the
 * exit code and waits for a blank line, repeating the code for any other.
 * Only the child ever holds a request, so no call sees anything of another.
 */
export const LAUNCHER_SCRIPT = `
LC_ALL=C
unset OLDPWD SHLVL

# Descriptors that the gateway itself inherited are no command's business.
for fd in /proc/$$/fd/*; do
  fd=\${fd##*/}
  (( fd <= 4 )) || exec {fd}>&-
done

signal_session() {
  local signal=$1 file stat pid
  local -A targets=()
  for file in /proc/[0-9]*/stat; do
    stat=; read -r -d '' stat < "$file"
    pid=\${stat%% *}
    set -- \${stat##*') '}
    [[ $4 == $$ && $1 != Z && $pid != $BASHPID ]] || continue
    if [[ $3 == $$ ]]; then targets[$pid]=; else targets[-$3]=; fi
  done
  (( \${#targets[@]} )) && kill -s "$signal" -- "\${!targets[@]}"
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
  for attempt in {1..20}; do
    signal_session KILL || return
    read -r -t 0.02 -u 5
  done
}
${PIPELINE_FUNCTIONS}
end_with_lifeline 3>&- &
# Two empty pipes. They are read to their end, since waiting for a process substitution can hang.
exec 4>&- 5< <(:) 6< <(:)
read -r -u 5
read -r -u 6

# A request is its size in 9 characters, then fields that each end in a byte which UTF-8 never has:
# merge, folder, stdin, variable count, pipeline, variables, words.
IFS=$'\\376'
set -f
while :; do
  set -m
  # Not a function, which each child would first copy.
  { {
    read -r -N 9 -u 3 request && read -r -N "$request" -u 3 request || exit
    set -- $request
    if [[ $1 ]]; then exec 2>&1 3>&- 5<&- 6<&- 7>&-; else exec 2>&7 3>&- 5<&- 6<&- 7>&-; fi
${BECOME_COMMAND}
  } & } > /dev/fd/5 7> /dev/fd/6
  set +m
  echo $! >&3
  wait $!
  code=$? again=?
  while [[ $again ]]; do
    echo $code >&3
    read -r -u 3 again || exit
  done
  unset code again
done
`;
