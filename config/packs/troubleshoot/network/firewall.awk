# Shortens "nft list ruleset" or "iptables-save". port: leave out the rules that are for other ports.
# verdictOnly: print only the first rule that names that port and drops it, or else a policy that drops it.
function portsOf(rule) {
  if (!match(rule, /dports? ([{][^}]*[}]|[0-9][-0-9:,]*)/) || rule ~ /! --dport/) return ""
  return substr(rule, RSTART + 5, RLENGTH - 5)
}
function includes(list,  ranges, count, at, ends) {
  count = split(list, ranges, /[^-0-9:]+/)
  for (at = 1; at <= count; at++) {
    if (split(ranges[at], ends, /[-:]/) == 1) ends[2] = ends[1]
    if (ranges[at] != "" && ends[1] + 0 <= port + 0 && port + 0 <= ends[2] + 0) return 1
  }
  return 0
}
function show(text) {
  if (verdictOnly) return
  if (bytes > 3000) { left++; return }
  text = substr(text, 1, 240); print text; bytes += length(text) + 1
}
{ sub(/^[ \t]+/, "") }
/^(#|COMMIT|}?$)/ { next }
/^table / { table = $2 " " $3; next }
/^(chain|set|map|flowtable) / { heading = table " " $1 " " $2; elements = 0; isSet = $1 != "chain"; next }
/^type .* hook / {
  heading = heading " (hook " $4 ", policy " substr($NF, 1, length($NF) - 1) ")"
  if (/policy drop/) { if ($4 == "input") policy = heading; show(heading ":"); heading = "" }
  next
}
isSet && (/^(type|flags|size) / || ++elements > 3) { if (elements == 4) show("  ..."); next }
{ ports = portsOf($0) }
port && ports != "" && !includes(ports) { next }
ports != "" && /(^| )(drop|reject)/ && blocking == "" { blocking = $0 }
/(^| )accept/ && (ports != "" || /dport @/) { isAccepted = 1 }
{ if (heading != "") show(heading ":"); heading = ""; show("  " $0) }
END {
  if (verdictOnly) { if (blocking != "") print blocking; else if (policy != "" && !isAccepted) print "no rule names it in " policy }
  else if (!bytes) print "No rule " (port ? "bears on port " port : "is in force") "."
  if (left) print "[" left " more lines." (port ? "" : " Give a port.") "]"
}
