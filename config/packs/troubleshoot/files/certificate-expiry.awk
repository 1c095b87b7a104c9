# Words the sorted lines of certificate-expiry.sh. now: the time, in seconds.
$0 == "closed" { closed++; next }
$0 == "late" { late = 1; next }
++found <= 15 {
  left = $1 - now; sub(/^[^ ]+ /, "", $1)
  print (left < 0 ? "ENDED " $1 : "Ends " $1 ", in " int(left / 86400 + 0.5) " days") ": " $2
}
END {
  if (!found) print "No certificate was found."
  if (found > 15) print found - 15 " more end later."
  if (closed) print "Could not see: " closed " files or folders that are closed to this user."
  if (late) print "Could not see: all of it within 30 s. Call again with a smaller folder."
}
