# Reads "systemctl show", and prints a line for each unit in trouble: the kind of trouble, the unit, and details.
function judge(  id, state, age, ending, isEnabled, wasSkipped, isDaemon) {
  id = u["Id"]; state = u["ActiveState"]; age = now - u["StateChangeTimestampMonotonic"] / 1e6
  ending = u["Result"]
  if (u["ExecMainCode"] + 0 > 0 && (ending == "success" || u["ExecMainStatus"] + 0 > 0))
    ending = (ending ~ /exit-code|signal|success/ ? "" : ending ", ") \
      (u["ExecMainCode"] == 1 ? "exit code " : "signal ") u["ExecMainStatus"]
  isEnabled = u["UnitFileState"] == "enabled"
  wasSkipped = u["ConditionResult"] == "no" && u["ConditionTimestampMonotonic"] + 0 > 0
  isDaemon = u["Type"] ~ /forking|notify/ || u["Restart"] != "no" || u["ExecMainCode"] != 1
  if (u["LoadState"] ~ /bad-setting|error/) print "invalid", id
  else if (state == "failed") print "failed", id, ending
  else if (u["SubState"] ~ /^auto-restart/) print "loop", id, u["NRestarts"] " restarts, " ending
  else if (u["NRestarts"] + 0 >= 3 && state != "inactive" && age < 60) print "loop", id, u["NRestarts"] " restarts"
  else if (state ~ /activating/ && u["Type"] != "oneshot" && age > 120) print "stuck", id, state
  else if (u["SubState"] == "elapsed" && u["TimersCalendar"] != "")
    print (u["LastTriggerUSec"] ~ /[0-9]/ ? "spent" : "never"), id, u["TimersCalendar"]
  else if (state == "inactive" && isEnabled && !wasSkipped && u["TriggeredBy"] == "" && (id ~ /\.timer$/ ||
    id ~ /\.service$/ && u["WantedBy"] ~ /multi-user/ && u["Type"] !~ /oneshot|idle|dbus/ && isDaemon))
    print "stopped", id
  else if (state == "inactive" && id ~ /\.timer$/ && u["FragmentPath"] ~ /^\/etc\// && !isEnabled) print "off", id
  else if (u["TasksMax"] + 0 > 5 && u["TasksCurrent"] + 0 >= 0.9 * u["TasksMax"] && u["TasksCurrent"] + 0 < 1e9)
    print "tasks", id, u["TasksCurrent"] " of its " u["TasksMax"]
  else if (u["NeedDaemonReload"] == "yes") print "edited", id
  split("", u)
}
BEGIN { getline uptime < "/proc/uptime"; now = uptime + 0 }
$0 == "" { judge(); next }
{ at = index($0, "="); u[substr($0, 1, at - 1)] = substr($0, at + 1) }
END { judge() }
