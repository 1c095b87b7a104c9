# list_files FOLDER
list_files() {
  require_gnu
  local path
  path=$(realpath -- "$1") || exit
  [[ -r $path && -x $path ]] || { printf 'Could not see: inside %q, which is closed to the user %s.\n' "$path" "$(id -un)"; exit 1; }
  {
    timeout 20 find "$path" -mindepth 1 -maxdepth 1 -printf '%T@ %M %u:%g %s %TF %TH:%TM %f' \
      \( -type l -printf ' -> %l' , -xtype l -printf ' (broken)' \) , -printf '\0' 2>/dev/null
    (($? == 124)) && echo 'Could not see: all of it within 20 s.' >&2
  } | tr '\n\0' '?\n' | sort -rn | cut -d ' ' -f 2- | awk "$SYSGATE_MASK"'
    bytes < 2500 { line = substr(masked($0), 1, 250); print line; bytes += length(line) + 1; shown++ }
    END { if (!NR) print "The folder is empty."; if (NR > shown) print "[The newest " shown " of " NR " entries.]" }'
  return 0
}
