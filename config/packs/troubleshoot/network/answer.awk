# Sums up what a port answered. A page that was served is not shown: it may be meant for this machine alone.
{ sub(/\r$/, ""); gsub(/[^ -~]/, "?") }
NR == 1 && !/^HTTP\// { print "It does not speak HTTP, and says: " substr($0, 1, 80); exit }
NR == 1 { print substr($0, 1, 100); isError = $2 >= 400; next }
!isBody && $0 == "" { isBody = 1; if (!isError) exit }
!isBody && tolower($1) ~ /^(server|location|content-type|content-length|retry-after):$/ { print "  " substr($0, 1, 160) }
isBody { body = body " " $0 }
END {
  gsub(/<[^>]*>/, " ", body); gsub(/ +/, " ", body)
  if (body ~ /[^ ]/) print "  Text:" substr(body, 1, 200)
}
