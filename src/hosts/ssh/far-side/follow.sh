# shellcheck shell=bash
# shellcheck disable=SC2154 # The files that launcher.sh joins share their variables.
# What a gateway asks about the tasks in task.sh's folders, from any connection.

keeper_is_alive() {
  local pid started start_time
  read -r _ pid started < "$folder/keeper" && read_start_time "$pid" && [[ $start_time == "$started" ]]
}

# Takes an ID, how many bytes of each stream the gateway has, and whether to cancel. Prints the task's state and the
# streams' totals on one line, then what is new. The state is read first, so the output of an ended task is whole.
report_task() {
  local state=lost file left='' out_total=0 err_total=0
  # Once the ID is claimed here, a request that is still on its way can no longer start.
  if ! find_task "$1"; then
    claim_task "$1" 3600 && : > "$folder/ended.unstarted"
    find_task "$1" || return
  fi
  [[ $4 ]] && : > "$folder/cancel"
  echo > "$folder/reported"
  keeper_is_alive && state=running
  for file in "$folder"/ended.*; do [[ -e $file ]] && state=${file##*/ended.}; done
  [[ -e $folder/left ]] && left=left
  read -r out_total < "$folder/out.total"
  read -r err_total < "$folder/err.total"
  echo "$state ${out_total:-0} ${err_total:-0} $left"
  [[ -s $folder/out ]] && tail -c "+$(( $2 + 1 ))" -- "$folder/out" | head -c "$report_bytes"
  [[ -s $folder/err ]] && tail -c "+$(( $3 + 1 ))" -- "$folder/err" | head -c "$report_bytes" >&6
  return 0
}

# Whether a report would say more than the last one did. It starts no process.
has_news() {
  local folder name
  find_task "$1" && keeper_is_alive || return 0
  for name in out err; do
    [[ -s $folder/$name && ! $folder/reported -nt $folder/$name ]] && return 0
  done
  return 1
}

# Waits until some of the tasks that the request names have news, and names those. Any letter but a ping ends the wait
# early. Fails if the gateway has gone.
watch_tasks() {
  local id news='' round=0 heard_at
  take_terms
  read_clock
  heard_at=$clock
  while :; do
    if (( round < 15 || round % 5 == 0 )); then
      for id in ${request//$'\376'/ }; do has_news "$id" && news+=" $id"; done
      [[ $news ]] && break
      read_clock
      (( clock - heard_at < silence * 100 )) || return
    fi
    if (( round++ < 5 )); then pause 0.02; else pause 0.1; fi
    # A read with a time limit can lose its byte in an older bash, so stdin is only read once it has one.
    read -r -t 0 || continue
    read -r -N 1 letter || return
    [[ $letter == . ]] || break
    read_clock
    heard_at=$clock
  done
  say "news$news"
}

task_tail() { find_task "$1" && cat -- "$folder/$2.tail"; }

forget_task() { ! find_task "$1" || [[ -e $folder/ended.unstarted ]] || rm -rf -- "$folder"; }
