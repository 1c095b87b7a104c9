# shellcheck shell=bash
# The functions that pipelineOver in ../request.ts calls.

become_program() {
  [[ $1 == */* ]] || hash -- "$1" 2> /dev/null || { echo "$1: command not found" >&2; exit 127; }
  exec -- "$@"
}

# As pipefail does, but a writer that SIGPIPE ended has not failed, and a 1, which is grep's "none", hides no other code.
exit_as_pipeline() {
  local status result=0
  for status in "${@:1:$#-1}"; do (( status == 0 || status == 141 || (status == 1 && result) )) || result=$status; done
  exit $(( ${!#} > 1 || ! result ? ${!#} : result ))
}
