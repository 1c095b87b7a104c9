# shellcheck shell=bash
# `cd … || exit 1`, or an error of bash's own, ends a script early with a code that may be among the ignored ones.
# This is joined into one line, as on-failure.sh is.

_mcp_end() { _MCP_END=${1-$?}; builtin exit "$_MCP_END"; };
_mcp_leaving() {
  [[ " $_MCP_IGNORED " == *" $1 "* && ! -v _MCP_END && $BASHPID == "$$" ]] || return 0;
  echo "The script ended early with code $1, and" \
    'ignoreExitCodes holds only at its end. To leave early as a success, a script must say "exit 0".' >&2;
  builtin exit "$_MCP_FAILURE";
};
exit() { set -- "${1-$?}"; _mcp_leaving "$1"; builtin exit "$1"; };
trap '_mcp_leaving "$?"' EXIT;
