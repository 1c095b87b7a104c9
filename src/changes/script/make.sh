# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # The files that change.sh joins share their variables.
# The first half of a change, up to and with the edit or the tool's command. It runs as the call's own command.

# The exit code of a refusal, before anything was touched.
refused=125

take_lock() {
  [[ $plan_lock ]] || return 0
  first_own_folder "${plan_locks[@]}" && exec 9>> "$own/$plan_lock" && flock 9
}

pass_gate() {
  local seen
  take_lock || fail "Nothing was run, since the lock cannot be taken in ${plan_locks[0]}." "$refused" || return
  has_step preview || return 0
  seen=$(become_step preview 2>&1 | sha256sum)
  [[ ${seen%% *} == "$plan_approved" ]] && return
  fail 'Nothing was run, since the preview has changed since it was approved. Call again.' "$refused"
}

# The guard gets the lock and the plan, and then a word on how the first half went. No word means that this shell died.
start_guard() {
  coproc started { exec setsid "$BASH" --norc --noprofile -c "$BASH_EXECUTION_STRING" sysgate-change guard 2> /dev/null; }
  exec 5<&"${started[0]}" 6>&"${started[1]}"
  printf '%s\n%s' "$plan_size" "$plan" >&6
}

guard_is_ready() { [[ $greeting ]] || read -r -u 5 greeting; }

# A link is saved as a link, and the file behind it too.
save_files() {
  local path real count=0
  for path in "${plan_file[@]}"; do
    real=$path
    [[ $plan_action != command ]] || resolve_folders "$path" || return
    [[ ! $plan_looks_for_writers ]] || ask_about_writers "$real"
    save_file "$real" $((count++)) || return
    [[ ! $plan_looks_for_writers || $digest == absent ]] || refuse_if_being_written "$real" || return
    [[ ${plan_expected[count - 1]:-$digest} == "$digest" ]] || return "$has_changed"
    if [[ $plan_action == command && -L $real && -f $real ]]; then save_file "$(readlink -f -- "$real")" $((count++)) || return; fi
  done
}

# The copies are on disk before the first byte changes. write_file syncs them itself, in one go with its draft.
save() {
  saved_bytes=0 to_sync=("$folder/journal" "$folder" "$store")
  note about "$plan_about" && note lock "$plan_lock" && save_files || return
  for digest in "${plan_after[@]}"; do note after "$digest" || return; done
  add_to_index "$saved_bytes" && note saved "$saved_bytes" && note step 'save ok' || return
  [[ $plan_action == write ]] || sync -- "${to_sync[@]}" || return
  load_journal "$folder"
  guard_is_ready || fail 'its guard did not start. It needs setsid'
}

give_up() {
  guard_is_ready 2> /dev/null
  rm -rf -- "$folder" "$store"/kept.*."$plan_key"
  exit "$1"
}

# Only what a command has done is not known before.
note_what_files_hold() {
  local path
  [[ $plan_action == command ]] || return 0
  for path in "${journal_file[@]}"; do
    read_digest "$path"
    note after "$digest"
  done
}

# Sets "code" to the exit code for the caller, and "output" to what the journal is to say of a failure.
do_action() {
  case $plan_action in
    command)
      run_command
      code=$? output="Exit code $code."
      [[ $code == 0 || " ${plan_good_code[*]} " == *" $code "* ]]
      return
      ;;
    write) output=$(write_file 2>&1) ;;
    append) output=$(append_to_file 2>&1) ;;
    restore) output=$(restore_files "$undone_folder" 2>&1) ;;
  esac
  code=$?
  # Only these two say that nothing was touched. A signal may have come at any moment, so the guard must put back.
  ((code == 1 || code == has_changed)) || return "$code"
  echo "$output" >&2
  load_journal "$folder"
  remove_new_folders
  give_up $((code == has_changed ? has_changed : refused))
}

make_change() {
  local outcome=ok
  pass_gate || return
  if [[ $plan_undoes ]]; then
    find_folder "$plan_undoes" && [[ ! -e $folder/undone ]] || fail 'it has been undone meanwhile' "$refused" || return
    undone_folder=$folder
  fi
  claim_folder || fail "no copy can be saved in ${plan_store[0]}" "$refused" || return
  become_owner || give_up "$refused"
  start_guard
  save || give_up $(($? == has_changed ? has_changed : refused))
  # The command gets the signal too, and is waited for.
  trap 'outcome=stopped' TERM HUP PIPE
  do_action || outcome=${outcome/ok/failed}
  [[ $outcome != stopped ]] || output='It was stopped.'
  [[ $outcome == ok ]]
  note_step 'do' $? && note_what_files_hold
  echo "$outcome $$" >&6
  return "$code"
}
