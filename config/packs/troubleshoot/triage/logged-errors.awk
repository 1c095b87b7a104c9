# Prints a line for each service: its count of entries, its name, and its last entry. reported: the units to leave out.
/^[^ ]/ && match($0, /[^ ]+: /) && !seen[$0]++ {
  unit = substr($0, RSTART, RLENGTH - 2); sub(/\[.*/, "", unit)
  if (unit !~ /\.service$/ || index(reported, " " unit " ")) next
  count[unit]++; last[unit] = substr($0, RSTART + RLENGTH, 220)
}
END { for (unit in count) print count[unit], unit, last[unit] }
