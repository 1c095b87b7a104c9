# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # The files that change.sh joins share their variables.
# The second half of a change, and the report on it. The guard alone decides how a change ends.

# Repeats a check until it holds, for about so many seconds.
within() {
  local end=$((SECONDS + $1 + 1)) round=0
  until "$2"; do
    ((SECONDS < end)) || return
    if ((round++ < 2000)); then pause 0.003; else pause 0.02; fi
  done
}

has_answer() { [[ -e $folder/confirm || -e $folder/cancel ]]; }

# Only a gateway that can still log in keeps a change on a host.
await_login() {
  [[ $plan_armed_seconds ]] || return 0
  : > "$folder/armed"
  within "$plan_armed_seconds" has_answer
  output=
  [[ -e $folder/confirm && ! -e $folder/cancel ]]
  note_step login $?
}

# A reload only sends a signal, and the old processes answer until the service has read its files. That is taken to
# last a second, and as long again as the reload's own command did.
await_reload() {
  [[ $plan_reloads ]] || return 0
  if has_step verify || [[ $plan_armed_seconds && ! $direction ]]; then pause $((1 + apply_seconds)); fi
}

apply() {
  local started=$SECONDS
  run_step apply || return
  apply_seconds=$((SECONDS - started))
}

follow_up() {
  [[ ! $plan_undoes ]] || run_step undo || return
  run_step check && ! is_cancelled || return
  if has_step apply; then
    # If the machine goes down now, whoever puts the change back must know to apply again.
    : > "$folder/applying" && sync -- "$folder" && apply || return
  fi
  await_reload
  # To undo a repair is to bring its fault back. So a failed verify is only told, though a lock-out still counts.
  run_verify || [[ $plan_undoes ]] || return
  ! is_cancelled && await_login
}

# Sets "state". A verify that fails here failed without the change too, so it does not count.
put_back() {
  direction=' back' state=putBack
  if ((${#journal_file[@]} > 0)); then
    output=$(restore_files "$folder" 2>&1)
    note_step restore $? || { state=stuck; return; }
  fi
  run_step undo || { state=stuck; return; }
  if has_step apply; then
    [[ -e $folder/applying ]] || return
    apply || { state=stuck; return; }
  elif has_step check && [[ ! -e $folder/armed ]]; then
    return
  fi
  await_reload
  run_verify
}

# After a crash, much time may have passed, and a person may have been at work.
nobody_else_has_changed_files() {
  local at
  for at in "${!journal_after[@]}"; do
    read_digest "${journal_file[at]}"
    [[ $digest == "${journal_after[at]}" || $digest == "${journal_was[at]}" ]] && continue
    direction=' back' output="${journal_file[at]} has been changed since, so it was left as it is."
    note_step restore 1
    return
  done
}

command_has_ended() { ! kill -0 -- "-$first_half"; }

guard() {
  local outcome first_half
  trap : HUP PIPE
  cd / || return
  find_folder "$plan_key" && become_owner || return
  echo ready
  read -r outcome first_half
  exec < /dev/null > /dev/null
  # A folder that has been given up may belong to a second attempt by now.
  [[ /proc/self/fd/8 -ef $folder/journal ]] || return
  load_journal "$folder"
  if [[ ! $journal_saved ]]; then state=unchanged; add_to_index 0
  elif [[ $outcome == ok ]] && follow_up; then state=made
  elif [[ $plan_cannot_put_back ]]; then state=failed
  elif [[ $outcome == orphan ]] && ! nobody_else_has_changed_files; then state=stuck
  else
    [[ ! $first_half ]] || within 3 command_has_ended
    put_back
  fi
  [[ $state != made || ! $plan_undoes ]] || : > "$store/$plan_undoes/undone"
  : > "$folder/ended.$state"
  exec 9>&-
  sync -- "$folder/journal" "$folder"
  remove_old_changes
}

needs_no_wait() { has_ended || ! has_owner || { [[ -e $folder/armed ]] && ! has_answer; }; }

# For a change whose guard was killed too, as with its worker or its machine.
take_over() {
  load_journal "$folder"
  plan_lock=$journal_lock
  take_lock && ! has_ended && ! has_owner || return
  start_guard
  guard_is_ready && echo orphan >&6
  exec 9>&-
  within "$plan_wait_seconds" needs_no_wait
}

# What each file holds now, and for a diff the content of it and of its saved copy.
print_contents() {
  local at file
  load_journal "$folder"
  for at in "${!journal_file[@]}"; do
    read_digest "${journal_file[at]}"
    print_entry now "$digest"
    for file in "${journal_file[at]}" "$folder/old.$at"; do
      print_entry content "$([[ -f $file && ! -L $file ]] && head -c "$plan_shown_bytes" -- "$file" | base64)"
    done
  done
}

report() {
  local text=
  if ! find_folder "$plan_key"; then
    [[ $plan_claims ]] && claim_folder && add_to_index 0 && : > "$folder/journal" && : > "$folder/ended.unchanged"
    find_folder "$plan_key" || { print_entry state missing; return; }
  fi
  [[ ! $plan_answer ]] || has_ended || : > "$folder/$plan_answer"
  within "$plan_wait_seconds" needs_no_wait
  [[ ! $plan_takes_over ]] || has_ended || has_owner || take_over
  if has_owner && ! has_ended; then
    state=running
    [[ ! -e $folder/armed ]] || has_answer || state=armed
  elif ! has_ended; then
    state=orphan
    [[ -d $folder ]] || state=missing
  fi
  print_entry state "$state"
  print_entry saved_in "$folder"
  [[ ! -e $folder/undone ]] || print_entry undone yes
  [[ ! $plan_shown_bytes ]] || print_contents
  IFS= read -r -d '' text < "$folder/journal"
  printf %s "$text"
}
