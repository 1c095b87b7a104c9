# Reads an error log, newest line first, and counts repeats. It follows $SYSGATE_MASK. most: how many to show.
{ $0 = masked($0); key = $0; sub(/^[^]]*\] [0-9#]+: (\*[0-9]+ )?/, "", key); sub(/, client: .*/, "", key) }
!count[key]++ && shown < most { keys[++shown] = key; line[shown] = substr($0, 1, 350) }
END {
  if (!shown) print "The log is empty."
  for (; shown; shown--) print line[shown] (count[keys[shown]] > 1 ? " [" count[keys[shown]] " times]" : "")
}
