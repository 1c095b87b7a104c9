# shellcheck shell=bash
# Keeps the first failure that the script went past, for on-early-end.sh to report. A pipe holds it, since it may happen
# in a subshell. This is joined into one line, as on-failure.sh is.

# Follows a command, and has its status. Takes the line, and the codes that are no failure.
_mcp_passed() {
  set -- "$1" "$2" "$?" "${PIPESTATUS[@]}";
  [[ $- == *e* || $_MCP_PAUSED ]] || return "$3";
  for _MCP_PART in "${@:3}"; do
    [[ " 0 141 $2 " == *" $_MCP_PART "* ]] || read -t 0 -u 97 || echo "$_MCP_PART:$1" >&97;
  done;
  return "$3";
};
_MCP_PASSED=_mcp_passed;
exec 97<> <(:);
# LVM's commands complain of each descriptor that they inherit.
export LVM_SUPPRESS_FD_WARNINGS=1;
