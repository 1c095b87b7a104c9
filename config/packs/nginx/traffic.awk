# Sums up an access log in the combined format, split at its double quotes.
function top(title, counts, most,  key, best, text) {
  for (; most; most--) {
    best = ""
    for (key in counts) if (best == "" || counts[key] > counts[best]) best = key
    if (best == "") break
    text = text "\n  " counts[best] " " best
    delete counts[best]
  }
  if (text) print title text
}
$3 !~ /^ [0-9][0-9][0-9] / { other++; next }
{
  split($1, who, /[][ ]+/); split($2, request, /[ ?]/); status = substr($3, 2, 3); path = substr(request[2], 1, 100)
  if (!total++) first = who[4]
  last = who[4]; statuses[status]++; paths[path]++; clients[who[1]]++
  if (status + 0 >= 400) failing[status " " path]++
}
END {
  print total ? total " requests, from " first " to " last : "No requests were found."
  top("Statuses:", statuses, 10); top("Failing:", failing, 5); top("Paths:", paths, 5); top("Clients:", clients, 5)
  if (other) print "Could not see: " other " lines that are not in the combined log format."
}
