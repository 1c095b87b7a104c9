# command_line PID LENGTH: its arguments, masked. One with a space gets quotes, which show where a secret in it ends.
command_line() {
  local word words=()
  while IFS= read -rd '' word || [[ $word ]]; do
    # A program that has rewritten its title has it all in its first argument.
    [[ $word == *[[:space:]]* && ${#words[@]} -gt 0 ]] && word="'${word//\'/\'\\\'\'}'"
    words+=("${word//$'\n'/ }")
  done <"/proc/$1/cmdline"
  mask <<<"${words[*]}" | cut -c "1-$2"
}
