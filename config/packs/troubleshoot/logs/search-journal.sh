journal() { timeout 20 journalctl --quiet --no-pager --no-hostname --output=short-iso --reverse "$@"; }

# newest_entries COUNT SINCE FILTER...: the input of mask-journal.awk. With no count, all that can be read in time.
newest_entries() {
  local count=$1 since=$2
  shift 2
  journal ${count:+"--lines=$count"} ${since:+"--since=$since"} "$@"
  (($? == 124)) && { printf '\n-- late\n'; return; }
  echo '-- older'
  [[ $since ]] && journal --lines=200 --until="$since" "$@"
  return 0
}

# Not journalctl --grep: which entries it finds would tell what their secrets are, a letter at a time.
matching() {
  [[ $1 ]] || { cat; return; }
  tr '\036' '\0' | LC_ALL=C.UTF-8 grep -aziP -e "(?m)(?:$1)(?=[^\x1f]*\x1f)" | tr '\0' '\036'
}

# folded_matches FILTER...: reads the variables of search_journal.
folded_matches() {
  newest_entries "$count" "$since" "$@" | awk "$SYSGATE_MASK$MASK_JOURNAL_AWK" | matching "$text" |
    awk -v most="$lines" "$FOLD_ENTRIES_AWK"
}

# search_journal LINES TEXT SINCE FILTER...
search_journal() {
  local lines=$1 text=$2 since=$3 count='' found unit
  shift 3
  command -v journalctl >/dev/null || { echo 'This machine has no journal. ReadSystemFile reads the logs in /var/log.'; exit 1; }
  if [[ -z $(journal --system --lines=1 2>/dev/null) ]]; then
    echo "Could not see: the system's journal (the user $(id -un) needs the group systemd-journal)."
    [[ $(journal --lines=1 2>/dev/null) ]] || exit 0
  fi
  # A time, a unit or a pattern that cannot be read fails here, with its program's message.
  journal --lines=0 ${since:+"--since=$since"} "$@" >/dev/null || exit 1
  [[ $text ]] && { grep -P -e "$text" </dev/null; (($? < 2)) || exit 1; }
  # Repeats are folded, so ten times the lines are read, and some more for the masker.
  [[ $text ]] || count=$((lines * 10 + 200))
  found=$(folded_matches "$@")
  # An empty result would be read as "the service logged no error".
  if [[ $found == 'No entries match.' && $1 == --unit=* && $2 == --priority=* ]]; then
    echo 'No entry has that priority, but what a service prints is logged as info, even an error. At any priority:'
    unit=$1
    shift 2
    found=$(folded_matches "$unit" "$@")
  fi
  printf '%s\n' "$found"
  return 0
}
