# Picks the most telling line of a unit's last failed run. It follows $SYSGATE_MASK.
# known: a pattern for the common causes.
function endRun() { if (best != "") chosen = best; best = ""; bestScore = 0 }
$2 == "systemd[1]:" && /Failed with result|Scheduled restart|Reload failed/ { endRun(); next }
$2 == "systemd[1]:" && !/Failed to load|PID file|timed out|OOM killer|Watchdog timeout|time limit|Failed to (listen|create)/ { next }
{
  sub(/^[0-9.]+ [^ ]+ /, ""); $0 = masked($0); sub(/^ +/, ""); line = tolower($0); score = 1
  if (line ~ /error|fail|cannot|invalid|unable|denied/) score = 2
  if (line ~ /(error|exception|fatal|panic):|emerg/) score = 3
  if (line ~ known) score = 4
  if (line ~ /failed at step (user|group|chdir|namespace)|failed to run .start/) score = 2
  if (score > bestScore || score == 1 && bestScore == 1) { best = $0; bestScore = score }
}
END { print substr(chosen != "" ? chosen : best, 1, 260) }
