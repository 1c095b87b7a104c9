# preview_unmask UNIT masked|masked-runtime
preview_unmask() {
  local state file users
  state=$(systemctl is-enabled -- "$1" 2>&1) || true
  [[ $state == masked* ]] || refuse "$1 is not masked ($state)."
  [[ $state == "$2" ]] || refuse "$1 is $state. Call again with the other value of runtime."
  file=$(systemctl show --property=FragmentPath --value -- "$1")
  [[ $file == /etc/* || $file == /run/* ]] || refuse "$1 is masked by its package, in $file."
  users=$(systemctl show --property=RequiredBy,WantedBy --value -- "$1" | xargs -rn 1 | sort -u | paste -sd ' ')
  echo "The mask $file is removed. $1 is not started now${users:+, but will be with: $users}."
}

preview_reload() {
  local changed
  changed=$(systemctl list-units --all --plain --no-legend --full | awk '{ print $1 }' |
    xargs -rd '\n' systemctl show --property=Id,NeedDaemonReload -- |
    awk -F = '$1 == "Id" { id = $2 } $2 == "yes" { print id }' | sort | awk 'NR <= 30' | paste -sd ' ')
  echo "Loaded units whose files have changed: ${changed:-none}."
}
