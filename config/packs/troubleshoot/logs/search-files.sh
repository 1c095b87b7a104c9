SEARCHED_LINES=20000

# The gateway names its own closed files. A name also stands for what is below it, and for its rotated copies.
is_gateways_own() {
  local own
  while IFS= read -r own; do
    [[ $own && ($1 == "$own" || $1 == "$own"[-./]* || $1 -ef $own) ]] && return
  done <<<"$closed"
  return 1
}

# matches_in REAL-PATH TEXT: its first matches, or a log's last. Only masked text is searched.
matches_in() {
  local path file total first from pick='head'
  open_file "$1" >/dev/null
  [[ $path == /var/log/* || $path == *.log ]] && pick='tail'
  total=$(grep -ac '' "$file")
  first=$((total > SEARCHED_LINES ? total - SEARCHED_LINES + 1 : 1))
  # The masker starts well before the first line, which may be inside a secret of several lines.
  from=$((first > 5000 ? first - 5000 : 1))
  sed -n "$from,${total}p" "$file" | mask | tail -n "+$((first - from + 1))" | grep -aniF -e "$2" | "$pick" -n 4 |
    FILE=$path awk -F : -v first="$first" '{ text = substr($0, length($1) + 2); sub(/^[ \t]+/, "", text)
      print ENVIRON["FILE"] ":" $1 + first - 1 ": " substr(text, 1, 200) }'
}

in_time() {
  timeout 20 "$@" 2>/dev/null
  (($? != 124)) || echo 'Could not see: all of it within 20 s. Call again with a smaller folder.' >&2
}

# search_files PATH TEXT
search_files() {
  require_gnu
  local found closed
  closed=$(grep . <<<"$SYSGATE_CLOSED_FILES" | xargs -rd '\n' realpath -mq --)
  [[ $2 == *[![:space:]]* && $2 != *$'\n'* ]] || { echo 'Give one line of text to look for.'; exit 1; }
  # grep only picks the files that are worth masking. Nothing that is printed may depend on what it alone saw.
  in_time find "$1" -type f -size +0 ! -name '*.gz' ! -name '*.journal*' -printf '%T@ %p\0' |
    sort -zrn | cut -zd ' ' -f 2- | in_time xargs -0r grep -lIZsiF -e "$2" -- |
    while IFS= read -rd '' found; do
      [[ $found == *[[:cntrl:]]* ]] || is_gateways_own "$found" || (matches_in "$found" "$2")
    done | awk 'bytes > 2500 { print "[There are more. Give a smaller folder or a longer text.]"; exit }
      { print; bytes += length($0) + 1 } END { if (!NR) print "No file says that." }'
  echo "[Not searched: private or compressed files, links, and all but the last $SEARCHED_LINES lines of a file.]"
}
