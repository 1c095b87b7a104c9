# Reads /proc/net/tcp and its kin, and prints each listener: protocol, address, port, user ID, inode.
# wanted: a port, or 0 for all. The kernel prints addresses in words of reversed bytes.
function number(hex,  at, sum) { for (at = 1; at <= length(hex); at++) sum = sum * 16 + index("123456789ABCDEF", substr(hex, at, 1)); return sum }
function address(hex,  at, text) {
  if (length(hex) == 8) return number(substr(hex, 7, 2)) "." number(substr(hex, 5, 2)) "." number(substr(hex, 3, 2)) "." number(substr(hex, 1, 2))
  for (at = 1; at < 32; at += 8) text = text sprintf(":%x:%x", number(substr(hex, at + 6, 2) substr(hex, at + 4, 2)), number(substr(hex, at + 2, 2) substr(hex, at, 2)))
  if (!sub(/(:0)(:0)+:?/, "::", text) || text !~ /^::/) text = substr(text, 2)
  return "[" text "]"
}
$4 == (FILENAME ~ /tcp/ ? "0A" : "07") && split($2, own, ":") && (!wanted || number(own[2]) == wanted) {
  print substr(FILENAME, 11, 3), address(own[1]), number(own[2]), $8, $10
}
