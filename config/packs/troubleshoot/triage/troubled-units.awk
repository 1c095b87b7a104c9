# Reads "systemctl show", and prints a line for each unit in trouble: the kind of trouble, the unit, and details.
function dependencies(list,  names, count, at, kept) {
  count = split(list, names, " ")
  for (at = 1; at <= count; at++) if (names[at] ~ /^[^-"].*\.(service|socket|mount)$/) kept = kept " " names[at]
  return kept
}
function judge(  id, state, age, ending, isEnabled, wasSkipped, isDaemon, isLocal, needed) {
  id = u["Id"]; state = u["ActiveState"]; age = now - u["StateChangeTimestampMonotonic"] / 1e6
  ending = u["Result"]
  if (u["ExecMainCode"] + 0 > 0 && (ending == "success" || u["ExecMainStatus"] + 0 > 0))
    ending = (ending ~ /exit-code|signal|success/ ? "" : ending ", ") \
      (u["ExecMainCode"] == 1 ? "exit code " : "signal ") u["ExecMainStatus"]
  isEnabled = u["UnitFileState"] == "enabled"
  wasSkipped = u["ConditionResult"] == "no" && u["ConditionTimestampMonotonic"] + 0 > 0
  isDaemon = u["Type"] ~ /forking|notify/ || u["Restart"] != "no" || u["ExecMainCode"] != 1
  isLocal = u["FragmentPath"] ~ /^\/etc\//
  needed = dependencies(u["Requires"] " " u["Requisite"] " " u["BindsTo"] (state == "inactive" ? "" : " " u["Wants"]))
  if (needed != "" && state != "active" && (state != "inactive" || isEnabled || isLocal)) print "needs", id, needed
  if (state == "active" && id ~ /\.service$/ && u["SubState"] == "running") print "running", id
  if (u["LoadState"] ~ /bad-setting|error/) print "invalid", id
  else if (u["LoadState"] == "masked") { if (u["WantedBy"] != "" && isLocal) print "masked", id, u["WantedBy"] }
  else if (state == "failed") print "failed", id, ending
  else if (u["SubState"] ~ /^auto-restart/) print "loop", id, u["NRestarts"] " restarts, " ending
  else if (u["NRestarts"] + 0 >= 3 && state != "inactive" && age < 60) print "loop", id, u["NRestarts"] " restarts"
  else if (state == "active" && u["ReloadResult"] !~ /^(success)?$/) print "reload", id
  else if (state ~ /activating/ && age > (u["Type"] == "oneshot" ? 3600 : 120)) print "stuck", id, state " for " int(age / 60) " minutes"
  else if (state ~ /activating/ && (isLocal || age > 20)) print "starting", id, state " for " int(age) " s (Type=" u["Type"] ")"
  else if (state == "inactive" && wasSkipped && isLocal) print "skipped", id
  else if (u["SubState"] == "elapsed" && u["TimersCalendar"] != "")
    print (u["LastTriggerUSec"] ~ /[0-9]/ ? "spent" : "never"), id, u["TimersCalendar"]
  else if (state == "inactive" && isEnabled && !wasSkipped && u["TriggeredBy"] == "" && (id ~ /\.timer$/ ||
    id ~ /\.service$/ && u["WantedBy"] ~ /multi-user/ && u["Type"] !~ /oneshot|idle|dbus/ && isDaemon))
    print "stopped", id
  else if (state == "inactive" && id ~ /\.timer$/ && isLocal && !isEnabled) print "off", id
  else if (state == "inactive" && id ~ /\.service$/ && isLocal && u["UnitFileState"] == "disabled" && u["Type"] != "oneshot" &&
    u["TriggeredBy"] == "") print "off", id
  else if (u["MemoryMax"] + 0 > 0 && u["MemoryCurrent"] + 0 >= 0.9 * u["MemoryMax"] && u["MemoryCurrent"] + 0 < 1e18)
    print "memory", id, int(u["MemoryCurrent"] / 1048576) " of its " int(u["MemoryMax"] / 1048576)
  else if (u["TasksMax"] + 0 > 5 && u["TasksCurrent"] + 0 >= 0.9 * u["TasksMax"] && u["TasksCurrent"] + 0 < 1e9)
    print "tasks", id, u["TasksCurrent"] " of its " u["TasksMax"]
  else if (u["NeedDaemonReload"] == "yes") print "edited", id
  split("", u)
}
BEGIN { getline uptime < "/proc/uptime"; now = uptime + 0 }
$0 == "" { judge(); next }
{ at = index($0, "="); u[substr($0, 1, at - 1)] = substr($0, at + 1) }
END { judge() }
