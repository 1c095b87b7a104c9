# Shows the entries of mask-journal.awk oldest first, each on one line, with repeats counted. most: how many to show.
BEGIN { RS = "\036"; FS = "\n\037" }
{
  message = $1; gsub(/\n */, " | ", message); entry = $2 message
  key = entry; sub(/^[^ ]+ /, "", key); sub(/\[[0-9]+\]:/, ":", key); sub(/counter is at [0-9]+/, "", key)
  if (!count[key]++) {
    if (shown == most) hasMore = 1
    else { keys[++shown] = key; line[shown] = substr(entry, 1, 300) }
  }
}
NR == most * 10 { hasMore = 1; exit }
END {
  if (!shown) print "No entries match."
  if (hasMore) print "[There are older entries. Raise lines, or narrow the search.]"
  for (; shown; shown--) print line[shown] (count[keys[shown]] > 1 ? " [" count[keys[shown]] " times]" : "")
}
