# shellcheck shell=bash
# Stands before a tool's script, joined into one line. So each command ends in a semicolon, and each comment has a line
# of its own. stop-on-failure.ts sets _MCP_IGNORED, _MCP_FAILURE and _MCP_LINES, and pipelines.ts sets _MCP_AT.

# The ERR trap, which takes the exit code, the line, the command and a pipeline's codes.
_mcp_failed() {
  [[ $- == *e* || $_MCP_PAUSED ]] || return 0;
  _MCP_CODE=$1 _MCP_LINE=$2;
  # In `dump | grep x`, grep's harmless code must not hide the failure that left it with no input.
  if [[ " 1 $_MCP_IGNORED " == *" $1 "* ]]; then
    for _MCP_PART in "${@:4}"; do [[ " 0 $1 141 $_MCP_IGNORED " == *" $_MCP_PART "* ]] || _MCP_CODE=$_MCP_PART; done;
  fi;
  # shellcheck disable=SC2153
  [[ ! $3 =~ ^[\(\ ]*(exit.*)?_MCP_STATUS ]] || _MCP_LINE=$_MCP_AT;
  _MCP_LINE=$((_MCP_LINE - _MCP_FIRST + 1));
  # An ignored code must get past `set -e`, so the trap turns that off, and stops the script by itself from then on.
  if [[ " $_MCP_IGNORED " == *" $_MCP_CODE "* ]]; then
    # A failed `cd` is never ignored, as the next command would run in the wrong folder.
    [[ $3 =~ ^(cd|pushd|popd)( |$) ]] || { _MCP_PAUSED=1; set +e; return 0; };
    _MCP_CODE=$_MCP_FAILURE;
  fi;
  # A subshell whose output is captured says nothing: its parent does, if the failure counts.
  if [[ $BASHPID == "$$" || ($1 != 141 && /dev/stdout -ef /proc/$$/fd/1) ]]; then
    [[ -z ${_MCP_LINES[_MCP_LINE]-} ]] || echo "Stopped at line ${_MCP_LINES[_MCP_LINE]}." >&2;
  fi;
  [[ $BASHPID != "$$" ]] ||
    echo 'A script stops at its first failed command, unless the config has "|| true" after it or "set +e" before it.' >&2;
  exit "$_MCP_CODE";
};
_mcp_resume() { [[ -z $_MCP_PAUSED ]] || set -e; _MCP_PAUSED=; };
_MCP_PAUSED='' _MCP_FIRST=$LINENO;
trap '_mcp_failed "$?" "$LINENO" "$BASH_COMMAND" "${PIPESTATUS[@]}"' ERR;
shopt -s inherit_errexit;
set -eE;
