# Reads "nginx -T". Only these directives are shown, since others, such as proxy_set_header, can hold secrets.
/^# configuration file / { file = substr($0, 22); next }
{
  sub(/(^|[ \t;])#.*/, ""); gsub(/[;{}]/, "\n")
  for (count = split($0, parts, "\n"); ++at <= count;) {
    text = parts[at]; gsub(/^[ \t]+|[ \t]+$/, "", text); gsub(/[ \t]+/, " ", text)
    if (text !~ /^(server|upstream|listen|server_name|location|root|alias|return|(proxy|fastcgi|uwsgi|grpc)_pass|ssl_certificate)( |$)/) continue
    if (file != "") print file
    file = ""
    print (text ~ /^(server$|upstream )/ ? "  " : "    ") text
  }
  at = 0
}
