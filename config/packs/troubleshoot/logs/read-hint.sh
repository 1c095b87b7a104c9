# is_shown PATH: whether ReadSystemFile would show it.
is_shown() {
  local real folder
  real=$(realpath -e -- "$1" 2>/dev/null) || return
  while IFS= read -r folder; do
    [[ $real == "${folder%/}"/* ]] || continue
    # Looking through a very large log for keys would take too long.
    [[ -r $real && $(find "$real" -type f -size +100M) ]] || (open_file "$real") >/dev/null
    return
  done <<<"${SYSGATE_UNDER:-$'/etc\n/var/log\n/usr/local/etc\n/usr/local/bin\n/usr/local/sbin'}"
  return 1
}

# read_hint PATH [LINE]: the call that shows the file, or else who may read it.
read_hint() {
  local hint
  is_shown "$1" || { call InspectPath path "$1"; return; }
  hint=$(call ReadSystemFile path "$1")
  if ((10#0$2 > 30 && 10#0$2 <= $(grep -ac '' -- "$1") + 1)); then hint="${hint%\}},\"line\":$((10#$2 - 10))}"; fi
  printf %s "$hint"
}
