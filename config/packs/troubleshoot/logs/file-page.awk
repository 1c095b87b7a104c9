# Numbers a page of lines. first: the number of its first line. total: how many the file has.
bytes < 3000 {
  last = first + NR - 1
  line = last "\t" substr($0, 1, 400) (length($0) > 400 ? "[...]" : "")
  print line
  bytes += length(line) + 1
}
END {
  more = last < total ? " For more, call again with line " last + 1 "." : ""
  if (first > 1 || last < total) print "[Lines " first " to " last " of " total "." more "]"
}
