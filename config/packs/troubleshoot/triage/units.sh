last_error() {
  journal --unit="$1" --lines=80 --output=short-unix | awk -v known="$KNOWN_CAUSES" "$SYSGATE_MASK$LAST_ERROR_AWK"
}

# explain_unit NAME WHAT-HAPPENED
explain_unit() {
  local error runs user word named
  error=$(last_error "$1")
  runs=$(systemctl show --property=ExecStart -- "$1" | sed -n '1s/.*argv\[\]=\(.*\) ; ignore_errors.*/\1/p' | mask)
  user=$(systemctl show --property=User -- "$1")
  user=${user#User=}
  # A parser's error seldom names its file, but the service's own script may.
  while read -r word; do
    [[ $word == /* && -f $word ]] && named+=" $(grep -IoE -m 3 '/etc/[A-Za-z0-9_./@+-]+' -- "$word")"
  done <<<"${runs// /$'\n'}"
  critical "$1 $2.${error:+ Log: $error}${runs:+ | Runs${user:+ as $user}: ${runs:0:140}}" \
    "$(next_for "$error" "$1" "$runs $named")"
}

# One line for each unit in trouble: the kind of trouble, the unit, and details.
troubled_units() {
  local properties=Id,LoadState,ActiveState,SubState,Result,NRestarts,ExecMainCode,ExecMainStatus,Type,Restart
  properties+=,UnitFileState,ConditionResult,ConditionTimestampMonotonic,StateChangeTimestampMonotonic,WantedBy
  properties+=,TriggeredBy,TimersCalendar,LastTriggerUSec,NeedDaemonReload,TasksCurrent,TasksMax,FragmentPath
  {
    awk '$2 != "not-found" || $3 != "inactive" { print $1 }' <<<"$1"
    # systemd forgets a stopped unit that nothing refers to.
    find /etc/systemd/system -maxdepth 1 -type f \( -name '*.service' -o -name '*.timer' \) ! -name '*@.*' -printf '%f\n'
  } | sort -u | tr '\n' '\0' |
    xargs -0 timeout 15 systemctl show --property="$properties" -- | awk "$TROUBLED_UNITS_AWK"
}

check_units() {
  local units kind unit detail logs explained=0 others='' reported=' '
  if ! units=$(timeout 10 systemctl list-units --all --plain --no-legend --full --type=service,timer,socket,mount,swap,path); then
    unseen 'services and timers (systemd is not running, or cannot be reached)'
    return
  fi
  while read -r kind unit detail; do
    logs=$(call SearchJournal unit "$unit")
    case $kind in
      failed | loop)
        reported+="$unit "
        if ((++explained > 5)); then others+=" $unit"
        elif [[ $kind == loop ]]; then explain_unit "$unit" "is in a crash loop ($detail)"
        else explain_unit "$unit" "has failed ($detail)"; fi ;;
      invalid)
        detail=$(journal --unit="$unit" --lines=20 --output=cat | mask | grep -E '^/.*:[0-9]+:|Refusing' | tail -n 2)
        critical "$unit cannot be loaded, because its unit file is invalid. $detail" "$(next_for "$detail" "$unit")" ;;
      never | spent)
        detail=${detail#*\{ }
        [[ $kind == never ]] && warning "$unit never fires: the date in ${detail%% ;*} does not exist, or is past." "$logs"
        [[ $kind == spent ]] && note "$unit will not fire again: ${detail%% ;*} has no date to come." "$logs" ;;
      stuck) warning "$unit has been $detail for over two minutes." "$logs" ;;
      stopped) warning "$unit is enabled, but is not running." "$logs" ;;
      off) note "$unit will not fire: it is neither enabled nor started." "$(call ReadSystemFile path "/etc/systemd/system/$unit")" ;;
      tasks) warning "$unit has $detail processes and threads (TasksMax)." "$logs" ;;
      edited) note "The file of $unit has changed, and systemctl daemon-reload has not been run." "$logs" ;;
    esac
  done < <(troubled_units "$units")
  [[ $others ]] && critical "Also failed or looping:$others" 'SearchJournal {"priority":"err"}'
  check_journal "$reported"
}
