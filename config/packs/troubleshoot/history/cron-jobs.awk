# Prints each job of the crontabs as tab-separated fields: file, user, PATH, schedule, command.
FNR == 1 { path = "/usr/bin:/bin"; owner = ""; if (FILENAME ~ /^\/var\//) { owner = FILENAME; sub(/.*\//, "", owner) } }
/^[ \t]*(#|$)/ { next }
/^[ \t]*[A-Za-z_][A-Za-z0-9_]*[ \t]*=/ { if (sub(/^[ \t]*PATH[ \t]*=[ \t]*/, "")) { gsub(/["']/, ""); path = $0 } next }
{
  fields = $1 ~ /^@/ ? 1 : 5; schedule = $1; command = $0
  for (at = 2; at <= fields; at++) schedule = schedule " " $at
  user = owner != "" ? owner : $(++fields)
  for (at = 1; at <= fields; at++) sub(/^[ \t]*[^ \t]+[ \t]*/, "", command)
  print FILENAME "\t" (user == "" ? "?" : user) "\t" path "\t" schedule "\t" command
}
