# shellcheck shell=bash
# shellcheck disable=SC2154 # The files that launcher.sh joins share their variables.
# A task on a host. Its launcher stops listening to the gateway and becomes its keeper, with a private folder:
#
# - "keeper": when the folder may be swept away, and the keeper's PID and start time
# - "out", "err": the output, and beside each its ".total" and ".tail"
# - "reported": touched at each report, so that newer output is news
# - "left": the command left processes running, which were ended
# - "cancel": asks the keeper to stop the command
# - "ended.HOW": written last. It is empty, so that a full disk cannot lose the exit code.
#
# Making the folder claims the task's ID, so a request that arrives twice runs once.

is_own_folder() { [[ -d $1 && -O $1 && ! -L $1 ]]; }

find_task() {
  local place
  for place in "${places[@]}"; do
    folder=$place/sysgate-task-$1
    is_own_folder "$folder" && return
  done
  folder=
  return 1
}

# A PID may be reused, but not with the same start time.
read_start_time() {
  local stat=
  read -r -d '' stat < "/proc/$1/stat"
  # shellcheck disable=SC2086 # It is split into fields.
  set -- ${stat##*') '}
  [[ $1 != Z ]] && start_time=${20} || start_time=
}

# Takes an ID, and the seconds for which its folder must stay. A place whose disk is full is passed over.
claim_task() {
  local place now start_time
  printf -v now '%(%s)T' -1
  read_start_time $$
  for place in "${places[@]}"; do
    folder=$place/sysgate-task-$1
    mkdir -m 700 -- "$folder" || { is_own_folder "$folder" && break; continue; }
    echo "$(( now + $2 )) $$ $start_time" > "$folder/keeper" && return
    rm -rf -- "$folder"
  done
  folder=
  return 1
}

# Removes what no gateway came back for.
sweep_tasks() {
  local place old expiry now
  printf -v now '%(%s)T' -1
  for place in "${places[@]}"; do
    for old in "$place"/sysgate-task-*; do
      is_own_folder "$old" && read -r expiry _ < "$old/keeper" && (( expiry < now )) && rm -rf -- "$old"
    done
  done
}

output_is_written() {
  local name
  for name in "${!relays[@]}"; do [[ ! -e $folder/$name || -e $folder/$name.done ]] || return; done
}

nothing_is_left() { relays_have_ended && command_has_ended; }

become_keeper() {
  local name ending=
  trap '' HUP PIPE
  recall_command
  dismiss_helpers
  say kept
  until [[ $ending ]]; do
    for name in "${!relays[@]}"; do [[ -e $folder/$name ]] || kill -s URG "${relays[$name]}"; done
    read_clock
    if ! kill -0 "$waiter"; then wait "$waiter"; ending=exited.$?
    elif [[ -e $folder/cancel ]]; then ending=cancelled
    elif (( clock >= deadline )); then ending=timedOut
    elif (( clock < started_at + 500 )); then pause 0.1
    else pause 0.5
    fi
  done
  if [[ $ending == exited.* ]] && ! within 1 nothing_is_left; then command_has_ended || : > "$folder/left"; fi
  end_command
  within 30 output_is_written
  : > "$folder/ended.$ending"
  leave
}
