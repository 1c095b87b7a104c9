# Masks journalctl's entries, which come newest first. It follows $SYSGATE_MASK.
#
# A secret of several lines can be told only in the order it was written, so entries are masked in batches, oldest
# first, each behind some older entries that are not printed with it. After the line "-- older", all entries are such.
# Each entry is printed as its message, a line break, \037 and its time and source. \036 ends it.
BEGIN { BATCH = 1000; OLDER = 200 }

function flush(shown,  at, source, count, parts, part, text) {
  forgetBlocks()
  for (at = held; at; at--) {
    source = heads[at]; sub(/^[^ ]+ /, "", source)
    count = split(messages[at], parts, "\n"); text = ""
    for (part = 1; part <= count; part++) text = text (part > 1 ? "\n" : "") masked(parts[part], source)
    if (at <= shown) done[at] = text
  }
  for (at = 1; at <= shown; at++) printf "%s\n\037%s\036", done[at], heads[at]
  for (at = shown + 1; at <= held; at++) { heads[at - shown] = heads[at]; messages[at - shown] = messages[at] }
  held -= shown
}

$0 == "-- older" { wanted = held; isOlder = 1; next }
# The search was stopped, so the last entries have none behind them.
$0 == "-- late" { wanted = held > OLDER ? held - OLDER : 0; isOlder = isLate = 1; next }
/^-- / { next }
{ gsub(/[\036\037]/, "") }
# A further line of an entry is indented as far as its first.
/^ / { if (held) messages[held] = messages[held] "\n" substr($0, indent + 1); next }
{
  if (!isOlder && held == BATCH + OLDER) flush(BATCH)
  indent = index($0, ": ") + 1
  heads[++held] = substr($0, 1, indent); messages[held] = substr($0, indent + 1)
}
END {
  flush(wanted)
  if (isLate) print "[The search ran out of time at " substr(heads[1], 1, 19) ". Give a unit or a priority to reach further.]" > "/dev/stderr"
}
