list_timers() {
  local timers properties=Id,Unit,LoadState,ActiveState,SubState,FragmentPath,LastTriggerUSec,NextElapseUSecRealtime
  properties+=,Result,ExecMainCode,ExecMainStatus,ConditionResult,ConditionTimestampMonotonic
  timers=$(timeout 10 systemctl list-units --all --plain --no-legend --full --type=timer) ||
    { echo 'Could not see: timers (systemd is not running, or cannot be reached).'; return; }
  timers=$({ awk NF <<<"$timers" | cut -d ' ' -f 1; find /etc/systemd/system -maxdepth 1 -name '*.timer' ! -name '*@.*' -printf '%f\n'; } |
    sort -u | xargs -rd '\n' systemctl show --property="$properties" --)
  { printf '%s\n\n' "$timers"; sed -n 's/^Unit=//p' <<<"$timers" | xargs -rd '\n' systemctl show --property="$properties" --; } |
    awk "$TIMERS_AWK" | sort | cut -d ' ' -f 2- |
    awk 'NR == 1 { print "Timers:" } NR <= 15 { print "  " $0 } END { if (NR > 15) print "  and " NR - 15 " more"; if (!NR) print "No timer is started." }'
}

# last_run USER COMMAND, from $log. Only some crons log a failure, and none a success.
last_run() {
  local line pid status
  line=$(grep -F -m 1 -e "($1) CMD (${2%%[%\\]*}" <<<"$log") || { echo 'no run logged in 8 days'; return; }
  pid=${line#*[} pid=${pid%%]*}
  status=$(grep -oE -m 1 "#$pid failed with exit status [0-9]+" <<<"$log")
  echo "last run ${line:0:10} ${line:11:5}${status:+, FAILED with${status#*with}}"
}

# script_doubts PATH SCRIPT: what a script names and will not find. It is the only trace of a job that fails in silence.
script_doubts() {
  local text word
  text=$(head -n 200 -- "$2" | mask | grep -vE '^\s*#')
  grep -oE "(^|[ \"'=<>])/[A-Za-z0-9_./-]+" <<<"$text" | sed 's|^[^/]||' | sort -u | while read -r word; do
    [[ $(stat -- "$word" 2>&1) == *'No such file'* ]] && echo "$word does not exist"
  done
  [[ $text == *PATH=* ]] || grep -oE '(^|[|;&(])\s*[a-z][a-z0-9_-]+' <<<"$text" | tr -d '|;&( \t' | sort -u | while read -r word; do
    PATH=$1 type -P -- "$word" >/dev/null || { PATH=/usr/local/bin:/usr/local/sbin:/usr/sbin type -P -- "$word" >/dev/null && echo "$word is not on cron's PATH"; }
  done
}

list_cron_jobs() {
  local log file user path schedule command fault program doubts shown=0
  log=$(timeout 10 journalctl --quiet --no-pager --no-hostname --output=short-iso --reverse --since=-8d --identifier={CRON,cron,CROND,crond} | head -n 50000)
  while IFS=$'\t' read -r file user path schedule command; do
    ((++shown == 1)) && echo "Cron jobs$(is_cron_running || echo ' (cron is NOT RUNNING)'). Unless one says FAILED, cron has not recorded how it ended:"
    ((shown > 15)) && continue
    echo "  $file: $schedule $user $(mask <<<"$command" | cut -c 1-120); $(last_run "$user" "$command")"
    if fault=$(why_ignored "$file"); then echo "    cron ignores this file: $fault."
    elif fault=$(job_fault "$user" "$path" "$command"); then echo "    It cannot work: $fault."
    elif program=$(program_of "$path" "$command") && is_shown "$program"; then
      doubts=$(script_doubts "$path" "$program" | head -n 4 | paste -sd ';')
      [[ $doubts ]] && echo "    In its script: ${doubts//;/; }."
      echo "    Next: $(read_hint "$program")"
    fi
  done < <(cron_jobs)
  ((shown > 15)) && echo "  and $((shown - 15)) more"
  for file in /etc/cron.{hourly,daily,weekly,monthly}; do
    command=$(find "$file" -mindepth 1 ! -name '.*' -printf ' %f')
    [[ $command ]] && echo "$file:${command:0:200}"
  done
  grep -E 'No MTA|[Ee]rror|ERROR|WRONG|BAD|INSECURE|expired|failure' <<<"$log" | grep -v ') CMD (' | head -n 2 | mask | cut -c 1-200 | sed 's/^/cron logged: /'
  [[ -d /var/spool/cron && ! -r /etc/shadow ]] && echo "Could not see: users' own crontabs (they need root)."
}

list_schedules() {
  require_gnu
  shopt -s nullglob
  { list_cron_jobs; list_timers; } 2>/dev/null | addressed
  return 0
}
