# Reads the journal newest first, and prints a line for each source of errors: their count, the source, and the most
# telling one. reported: the units to leave out. known: a pattern for the common causes.
/^[^ ]/ && match($0, /[^ ]+: /) {
  unit = substr($0, RSTART, RLENGTH - 2); sub(/\[.*/, "", unit); message = substr($0, RSTART + RLENGTH)
  if (unit ~ /^(init\.scope|kernel|systemd)$|^sysgate/ || index(reported, " " unit " ") || seen[$0]++) next
  count[unit]++
  if (isKnown[unit]) next
  isKnown[unit] = tolower(message) ~ known
  if (isKnown[unit] || count[unit] == 1) best[unit] = message
}
END { for (unit in count) print count[unit], unit, best[unit] }
