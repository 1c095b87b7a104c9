# shellcheck shell=bash
# `cd … || exit 1`, or an error of bash's own, ends a script early with a code that may be among the ignored ones.
# And a script that went past a failure, as on-passed-over.sh notes, must not end as a success.
# This is joined into one line, as on-failure.sh is.

_mcp_end() { _MCP_END=${1-$?}; exit "$_MCP_END"; };
_mcp_leaving() {
  [[ " 0 $_MCP_IGNORED " == *" $1 "* && $BASHPID == "$$" ]] || return 0;
  if [[ -v _MCP_PASSED ]] && read -t 0 -u 97 && IFS=: read -r -u 97 _MCP_CODE _MCP_LINE; then
    echo "A command in line ${_MCP_LINES[_MCP_LINE]-$_MCP_LINE} failed with exit code $_MCP_CODE, and the script was not" \
      'stopped there, so what it printed afterwards may be wrong. If that command may fail, the config needs "|| true" after it.' >&2;
    [[ " $_MCP_IGNORED " != *" $_MCP_CODE "* ]] || _MCP_CODE=$_MCP_FAILURE;
    builtin exit "$_MCP_CODE";
  fi;
  [[ $1 != 0 && ! -v _MCP_END ]] || return 0;
  echo "The script ended early with code $1, and" \
    'ignoreExitCodes holds only at its end. To leave early as a success, a script must say "exit 0".' >&2;
  builtin exit "$_MCP_FAILURE";
};
_mcp_status() { return "$1"; };
# With no code of its own, an `exit` in an EXIT trap keeps the one that the script ended with.
exit() {
  set -- "$?" "$@";
  _mcp_leaving "${2-$1}";
  _mcp_status "$1" || builtin exit "${@:2}";
  builtin exit "${@:2}";
};
trap '_mcp_leaving "$?"' EXIT;
