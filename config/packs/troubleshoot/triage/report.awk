# Words the sorted findings. Past the budget, a finding keeps only its start.
BEGIN { split("CRITICAL WARNING NOTE", label, " ") }
$1 == 4 { unseen = unseen (unseen ? "; " : "") $2; next }
{ found++; text = label[$1] ": " $2 ($3 ? "\n  Next: " $3 : "") }
bytes + length(text) > 2800 { text = label[$1] ": " substr($2, 1, 70) (length($2) > 70 ? "..." : "") }
bytes > 3400 { left++; next }
{ print text; bytes += length(text) + 1 }
END {
  if (left) print left " lesser findings are left out."
  print (found ? "If none of this is the cause:" : "Nothing that was checked needs attention.") "\n  Next: RecentChanges {}"
  if (unseen) print "Could not see: " unseen "."
}
