import { bash } from './bash.ts';

/** The most that one report carries of each stream. */
export const REPORT_BYTES = 1024 * 1024;

/**
 * A task on a host. Its launcher stops listening to the gateway and becomes its keeper, with a private folder:
 *
 * - `keeper`: when the folder may be swept away, and the keeper's PID and start time
 * - `out`, `err`: the output, and beside each its `.total` and `.tail`
 * - `cancel`: asks the keeper to stop the command
 * - `ended.HOW`: written last. It is empty, so that a full disk cannot lose the exit code.
 *
 * Making the folder claims the task's ID, so a request that arrives twice runs once.
 */
export const TASK_FUNCTIONS = bash`
is_own_folder() { [[ -d $1 && -O $1 && ! -L $1 ]]; }

find_task() {
  local place
  for place in "\${places[@]}"; do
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
  set -- \${stat##*') '}
  [[ $1 != Z ]] && start_time=\${20} || start_time=
}

# Takes an ID, and the seconds for which its folder must stay. A place whose disk is full is passed over.
claim_task() {
  local place now start_time
  printf -v now '%(%s)T' -1
  read_start_time $$
  for place in "\${places[@]}"; do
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
  for place in "\${places[@]}"; do
    for old in "$place"/sysgate-task-*; do
      is_own_folder "$old" && read -r expiry _ < "$old/keeper" && (( expiry < now )) && rm -rf -- "$old"
    done
  done
}

output_is_written() {
  local name
  for name in "\${!relays[@]}"; do [[ ! -e $folder/$name || -e $folder/$name.done ]] || return; done
}

become_keeper() {
  local name ending=
  trap '' HUP PIPE
  recall_command
  dismiss_helpers
  say kept
  until [[ $ending ]]; do
    for name in "\${!relays[@]}"; do [[ -e $folder/$name ]] || kill -s URG "\${relays[$name]}"; done
    read_clock
    if ! kill -0 "$waiter"; then wait "$waiter"; ending=exited.$?
    elif [[ -e $folder/cancel ]]; then ending=cancelled
    elif (( clock >= deadline )); then ending=timedOut
    else pause 0.1
    fi
  done
  [[ $ending == exited.* ]] && within 1 relays_have_ended
  end_command
  within 30 output_is_written
  : > "$folder/ended.$ending"
  leave
}

# Takes an ID, how many bytes of each stream the gateway has, and whether to cancel. Prints the task's state and the
# streams' totals on one line, then what is new. The state is read first, so the output of an ended task is whole.
report_task() {
  local state=lost file pid started start_time out_total=0 err_total=0
  # Once the ID is claimed here, a request that is still on its way can no longer start.
  if ! find_task "$1"; then
    claim_task "$1" 3600 && : > "$folder/ended.unstarted"
    find_task "$1" || return
  fi
  [[ $4 ]] && : > "$folder/cancel"
  if read -r _ pid started < "$folder/keeper"; then
    read_start_time "$pid"
    [[ $start_time == "$started" ]] && state=running
  fi
  for file in "$folder"/ended.*; do [[ -e $file ]] && state=\${file##*/ended.}; done
  read -r out_total < "$folder/out.total"
  read -r err_total < "$folder/err.total"
  echo "$state \${out_total:-0} \${err_total:-0}"
  [[ -s $folder/out ]] && tail -c "+$(( $2 + 1 ))" -- "$folder/out" | head -c ${REPORT_BYTES}
  [[ -s $folder/err ]] && tail -c "+$(( $3 + 1 ))" -- "$folder/err" | head -c ${REPORT_BYTES} >&6
  return 0
}

task_tail() { find_task "$1" && cat -- "$folder/$2.tail"; }

forget_task() { ! find_task "$1" || [[ -e $folder/ended.unstarted ]] || rm -rf -- "$folder"; }
`;
