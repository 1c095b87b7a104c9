# Reads "systemctl show" of the timers and then of their units, and prints a line for each timer, after its rank.
function keep(  id) {
  id = u["Id"]
  if (id ~ /\.timer$/) {
    unitOf[id] = u["Unit"]; last[id] = u["LastTriggerUSec"]; isLocal[id] = u["FragmentPath"] ~ /^\/etc\//
    plan[id] = u["ActiveState"] != "active" ? "not started" : u["SubState"] == "elapsed" ? "will not fire again" : \
      u["NextElapseUSecRealtime"] ~ /[0-9]/ ? "next " short(u["NextElapseUSecRealtime"]) : "waiting"
  } else if (u["LoadState"] != "loaded") trouble[id] = id " is " u["LoadState"]
  else if (u["ActiveState"] == "activating") trouble[id] = id " is still running, which holds back the next run"
  else if (u["Result"] != "success") trouble[id] = id " FAILED (" u["Result"] ", status " u["ExecMainStatus"] ")"
  else if (u["ConditionResult"] == "no" && u["ConditionTimestampMonotonic"] + 0 > 0) trouble[id] = id " was skipped by a condition"
  else if (u["ExecMainCode"] + 0 > 0) hasRun[id] = 1
  split("", u)
}
function short(time,  parts) { split(time, parts, " "); return parts[2] " " substr(parts[3], 1, 5) }
$0 == "" { if ("Id" in u) keep(); next }
{ at = index($0, "="); u[substr($0, 1, at - 1)] = substr($0, at + 1) }
END {
  if ("Id" in u) keep()
  for (id in unitOf) {
    unit = unitOf[id]
    if (plan[id] == "not started" && !isLocal[id]) continue
    ending = unit in trouble ? "; " trouble[unit] : unit in hasRun ? "; succeeded" : ""
    print (unit in trouble ? 1 : isLocal[id] ? 2 : 3), id ": " plan[id] "; " (last[id] ~ /[0-9]/ ? "last " short(last[id]) : "has not fired") ending
  }
}
