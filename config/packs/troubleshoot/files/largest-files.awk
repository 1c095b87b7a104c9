# Sums up the lines of largest-files.sh. depth: how many names the searched folder's path has.
function keep(list, size, text, most,  at) {
  if (size <= sizes[list, most] + 0) return
  for (at = most; at > 1 && size > sizes[list, at - 1] + 0; at--) {
    sizes[list, at] = sizes[list, at - 1]; texts[list, at] = texts[list, at - 1]
  }
  sizes[list, at] = size; texts[list, at] = text
}
function human(kib) { return kib >= 1048576 ? sprintf("%.1fG", kib / 1048576) : kib >= 1024 ? sprintf("%.0fM", kib / 1024) : kib "K" }
function show(list, title,  at) {
  for (at = 1; texts[list, at] != ""; at++) print (at == 1 ? title "\n" : "") "  " substr(texts[list, at], 1, 200)
}
$0 == "late" { late = 1; next }
NF < 4 { closed += /Permission denied/; next }
$2 == "f" { keep("files", $1 + 0, human($1) " " $4 " (changed " $3 ")", 8) }
{
  parent = $4; sub(/\/[^\/]*$/, "", parent); entries[parent]++
  if (split(parent, names, "/") < depth + 2) next
  top = ""; for (i = 2; i <= depth + 2; i++) top = top "/" names[i]
  below[top] += $1
}
END {
  for (folder in below) keep("folders", below[folder], human(below[folder]) " " folder, 5)
  for (folder in entries) if (entries[folder] >= 100) keep("crowded", entries[folder], entries[folder] " in " folder, 2)
  show("files", "Largest files:"); show("folders", "Largest folders:"); show("crowded", "Most entries:")
  if (closed) print "Could not see: " closed " folders that are closed to this user."
  if (late) print "Could not see: all of it within 25 s. Call again with one of the folders."
}
