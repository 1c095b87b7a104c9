last_error() {
  journal --unit="$1" --lines=80 --output=short-unix | awk -v known="$KNOWN_CAUSES" "$SYSGATE_MASK$LAST_ERROR_AWK"
}

# unit_settings NAME: what its files set that commonly makes a sound program fail, and the drop-ins that an admin added.
unit_settings() {
  local keys='Protect(System|Home)|Private(Tmp|Network)|(ReadWrite|ReadOnly|Inaccessible)Paths|IPAddressDeny|Memory(Max|High)|TasksMax'
  keys+='|CPUQuota|Limit[A-Z]+|TimeoutStartSec|RuntimeMaxSec|WatchdogSec|WorkingDirectory|EnvironmentFile|(Condition|Assert)[A-Za-z]+'
  systemctl cat -- "$1" | mask | sed -nE "/^(($keys)=|Type=(notify|forking)|Standard(Output|Error)=[a-z]+:)/p; s|^# (/etc/.*\.d/.*\.conf)$|\1:|p" | paste -sd ' '
}

# explain_unit NAME WHAT-HAPPENED
explain_unit() {
  local error runs user word named settings next
  error=$(last_error "$1")
  runs=$(systemctl show --property=ExecStart -- "$1" | sed -n '1s/.*argv\[\]=\(.*\) ; ignore_errors.*/\1/p' | mask)
  user=$(systemctl show --property=User -- "$1")
  user=${user#User=}
  settings=$(unit_settings "$1")
  if [[ -z $error && $settings =~ .*Standard(Output|Error)=[a-z]+:(/[^ ]+) ]]; then
    word=${BASH_REMATCH[2]}
    is_shown "$word" && error=$(tail -n 200 -- "$word" | mask | grep . | tail -n 1 | cut -c 1-260)
  fi
  # An error seldom names its config or its lock file, but the service's own script may.
  while read -r word; do
    [[ $word == /* && -f $word ]] && named+=" $(grep -IoE -m 9 '/etc/[A-Za-z0-9_./@+-]+|/[A-Za-z0-9_./@+-]+(lock|\.pid)\b' -- "$word")"
  done <<<"${runs// /$'\n'}"
  # A script that fails in silence is best explained by its text.
  [[ $error ]] || named=" $(grep -oE '/(etc|usr/local)/[^ ]+' <<<"$runs") $named"
  # 203 is systemd's code for a program that could not be started, which holds even where the log is lost or closed.
  if [[ -z $error && $2 == *'exit code 203'* && $runs == /* ]]; then next=$(call InspectPath path "${runs%% *}")
  else next=$(next_for "$error" "$1" "$runs $named $settings"); fi
  critical "$1 $2.${error:+ Log: $error}${runs:+ | Runs${user:+ as $user}: ${runs:0:140}}${settings:+ | Set: ${settings:0:200}}" "$next"
}

# unit_hint NAME: its main process, or else its log.
unit_hint() {
  local pid
  pid=$(systemctl show --property=MainPID --value -- "$1")
  if ((pid > 0)); then details "$pid"; else call SearchJournal unit "$1"; fi
}

# check_dependencies NAME DEPENDENCIES: fails if none is at fault.
check_dependencies() {
  local names name state file found=1
  read -ra names <<<"$2"
  for name in "${names[@]}"; do
    state=$(systemctl show --property=LoadState --value -- "$name")
    if [[ $state == masked ]]; then
      file=$(systemctl show --property=FragmentPath --value -- "$name")
      critical "$1 needs $name, which is masked, and so cannot start." "$(call InspectPath path "$file")"
    elif [[ $state == not-found ]] && systemctl show --property=Requires,Requisite,BindsTo -- "$1" | grep -qwF -- "$name"; then
      critical "$1 needs $name, which does not exist." "$(call SearchFiles text "$name" | sed 's|}$|,"path":"/etc/systemd"}|')"
    else continue; fi
    found=0
  done
  return "$found"
}

# A running service whose config has changed since it last read it.
check_config_age() {
  local name=${1%%[@.]*} places=() place loaded file
  for place in "/etc/$name" "/etc/$name".{conf,ini,json,toml,yaml,yml}; do [[ -e $place ]] && places+=("$place"); done
  ((${#places[@]})) && [[ $name != sysgate ]] || return
  # The unit's state changes at each reload.
  loaded=$(TZ=UTC systemctl show --property=StateChangeTimestamp --value -- "$1")
  file=$(find "${places[@]}" ! -type d -newermt "$loaded + 1 second" -mmin -1440 -print -quit)
  [[ $file ]] && note "$file has changed since $1 was started or reloaded, so it may not be in force." "$(read_hint "$file")"
}

# One line for each unit in trouble: the kind of trouble, the unit, and details.
troubled_units() {
  local properties=Id,LoadState,ActiveState,SubState,Result,NRestarts,ExecMainCode,ExecMainStatus,Type,Restart
  properties+=,UnitFileState,ConditionResult,ConditionTimestampMonotonic,StateChangeTimestampMonotonic,WantedBy
  properties+=,TriggeredBy,TimersCalendar,LastTriggerUSec,NeedDaemonReload,TasksCurrent,TasksMax,FragmentPath
  properties+=,ReloadResult,Requires,Requisite,BindsTo,Wants,MemoryCurrent,MemoryMax
  {
    awk '$2 != "not-found" || $3 != "inactive" { print $1 }' <<<"$1"
    # systemd forgets a stopped unit that nothing refers to.
    find /etc/systemd/system -maxdepth 1 -type f \( -name '*.service' -o -name '*.timer' \) ! -name '*@.*' -printf '%f\n'
  } | sort -u | tr '\n' '\0' |
    xargs -0 timeout 15 systemctl show --property="$properties" -- | awk "$TROUBLED_UNITS_AWK"
}

check_units() {
  local units kind unit detail logs explained=0 others='' reported=' ' blocked=' '
  if ! units=$(timeout 10 systemctl list-units --all --plain --no-legend --full --type=service,timer,socket,mount,swap,path); then
    unseen 'services and timers (systemd is not running, or cannot be reached)'
    return
  fi
  while read -r kind unit detail; do
    logs=$(call SearchJournal unit "$unit")
    case $kind in
      needs) check_dependencies "$unit" "$detail" && blocked+="$unit " ;;
      running) check_config_age "$unit" ;;
      masked) note "$unit is masked, though ${detail:0:100} wants it." "$(call InspectPath path "/etc/systemd/system/$unit")" ;;
      reload)
        reported+="$unit "
        explain_unit "$unit" 'failed to reload, and still runs with its old config' ;;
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
      stuck) warning "$unit has been $detail." "$logs" ;;
      starting) note "$unit has been $detail." "$(unit_hint "$unit")" ;;
      skipped) warning "$unit was not started, because a condition is not met. Set: $(unit_settings "$unit")" "$logs" ;;
      memory) warning "$unit uses $detail MiB of memory (MemoryMax)." "$(unit_hint "$unit")" ;;
      stopped) [[ $blocked == *" $unit "* ]] || warning "$unit is enabled, but is not running." "$logs" ;;
      off) [[ $blocked == *" $unit "* ]] || note "$unit is neither enabled nor started." "$(read_hint "/etc/systemd/system/$unit")" ;;
      tasks) warning "$unit has $detail processes and threads (TasksMax)." "$(unit_hint "$unit")" ;;
      edited) note "The file of $unit has changed, and systemctl daemon-reload has not been run." 'RecentChanges {}' ;;
    esac
  done < <(troubled_units "$units")
  [[ $others ]] && critical "Also failed or looping:$others" 'SearchJournal {"priority":"err"}'
  check_journal "$reported"
}
