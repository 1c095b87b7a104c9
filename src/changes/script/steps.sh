# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # The files that change.sh joins share their variables.
# Runs the commands of a plan. Each is an array of the fields that a launcher takes.

# Of a failed step's output, so much is kept: a little of its start, and its end.
most_output=800
most_of_start=200

pause() {
  [[ $can_pause ]] || exec 4<> <(:)
  can_pause=1
  read -r -t "$1" -u 4
  return 0
}

has_step() {
  local -n sysgate_fields=plan_$1
  ((${#sysgate_fields[@]} > 0))
}

# For a subshell. A daemon that the command starts must not hold the lock.
become_step() {
  local -n sysgate_fields=plan_$1
  exec < /dev/null 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-
  set -- "${sysgate_fields[@]}"
  source ../../process/launcher-script/become-command.sh
}

# The tool's own command. Its output is the caller's, but not this shell's words on a signal that ended it.
run_command() { (exec 2>&3 3>&-; become_step command); } 3>&2 2> /dev/null

# Runs a step for at most so many seconds, and sets "output" to what it printed if it fails.
# A daemon that it starts may keep the pipe open, so a mark and the exit code tell that it has ended.
try_step() {
  local mark=$RANDOM$RANDOM$RANDOM end=$((SECONDS + $2 + 1)) pid text start='' is_open=1
  output=
  exec 7< <(
    exec 8>&- 9>&-
    set -m
    { echo "$BASHPID"; become_step "$1" 2>&1; } &
    wait $!
    printf '%s %s.\0' "$mark" $?
  )
  read -r -u 7 pid
  while ((is_open && SECONDS < end)); do
    read_text $((end - SECONDS)) || is_open=0
    if has_mark && [[ $text =~ (.*)$mark\ ([0-9]+) ]]; then
      exec 7<&-
      ((BASH_REMATCH[2] == 0)) && return
      keep_output "${BASH_REMATCH[1]}"
      end_output "Exit code ${BASH_REMATCH[2]}."
      return 1
    fi
    keep_output "$text"
  done
  exec 7<&-
  kill -s TERM -- "-$pid" && pause 2 && kill -s KILL -- "-$pid"
  end_output "Stopped after $2 s."
  return 1
}

has_mark() { [[ $text == *"$mark "*.* ]]; }

# Sets "text" to a step's next output. "read" can wait, but takes seconds for a megabyte, so dd empties the pipe.
read_text() {
  IFS= read -r -u 7 -t "$1" -d '' -n "$most_output" text || return
  if has_mark || ! read -t 0 -u 7; then return 0; fi
  text+=$(dd bs=1048576 count=1 <&7 2> /dev/null; echo .)
  text=${text%.}
}

# More is kept than will be shown, since the text may end in the first part of a secret.
keep_output() {
  local secret room=$((most_output * 4))
  output+=$1
  for secret in "${plan_secret[@]}"; do
    output=${output//"$secret"/[secret]}
    room=$((room + ${#secret}))
  done
  ((${#output} <= room)) || start=${start:-${output:0:most_of_start}} output=${output: -room}
}

# Drops blank lines and the middle, and adds a last line.
end_output() {
  local IFS=$'\n' - line lines=
  set -f
  for line in $output; do lines+=$line$'\n'; done
  ((${#lines} <= most_output)) || start=${start:-${lines:0:most_of_start}} lines=${lines: most_of_start - most_output}
  [[ ! $start ]] || lines=$start$'\n[... cut ...]\n'$lines
  output=$lines$1
}

# Takes a step's name and its exit code, which it returns.
note_step() {
  if (($2 == 0)); then note step "$1 ok$direction"; else note step "$1 failed$direction"$'\n'"$output"; fi
  return "$2"
}

run_step() {
  has_step "$1" || return 0
  try_step "$1" "$plan_step_seconds"
  note_step "$1" $?
}

is_cancelled() { [[ ! $direction && -e $folder/cancel ]]; }

run_verify() {
  local end=$((SECONDS + plan_verify_seconds))
  has_step verify || return 0
  until try_step verify "$plan_verify_seconds"; do
    if ((SECONDS >= end)) || is_cancelled; then note_step verify 1; return; fi
    pause 0.25
  done
  note_step verify 0
}
