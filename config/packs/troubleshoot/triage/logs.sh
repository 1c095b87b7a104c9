# Errors of services that still run. The argument lists the units that are reported already.
check_journal() {
  local count unit message
  if [[ -z $(journal --system --lines=1) ]]; then
    unseen "the journal and the kernel's log (they need the group systemd-journal)"
    return
  fi
  {
    journal --since=-30min --lines=300 --priority=err --output=with-unit
    # systemd's own programs say "ignoring" of a failure that does no harm.
    journal --since=-30min --lines=3000 --output=with-unit | grep -iE "$KNOWN_CAUSES" | grep -v ', ignoring'
  } | mask | awk -v reported="$1" "$LOGGED_ERRORS_AWK" | sort -rn | head -n 3 |
    while read -r count unit message; do
      warning "$unit logged errors in the last 30 minutes ($count): $message" "$(next_for "$message" "$unit")"
    done
  message=$(journal --dmesg --since=-24h --output=short-iso --lines=5000)
  [[ $(journal --dmesg --lines=1) ]] || unseen "the kernel's log (the journal has none)"
  kernel() { grep -E "$1" <<<"$message" | tail -n 1 | mask | cut -c 1-200 | grep .; }
  count=$(kernel 'Killed process') && critical "Memory ran out: $count" 'SearchJournal {"kernel":true,"text":"Killed process"}'
  count=$(kernel 'I/O error|-fs error|XFS.*[Cc]orrupt|BTRFS.*error|Hardware Error') && critical "Disk or hardware error: $count" 'SearchJournal {"kernel":true,"priority":"err"}'
  count=$(kernel 'segfault at|blocked for more than|table full|apparmor="DENIED"|avc: +denied') && warning "The kernel reports: $count" 'SearchJournal {"kernel":true}'
  count=$(journal --since=-30min --lines=5000 --output=cat --identifier=sshd --identifier=sshd-session | grep -cE '^(Failed password|Invalid user)')
  ((count >= 20)) && warning "$count SSH logins failed in the last 30 minutes." 'SearchJournal {"text":"Failed password|Invalid user"}'
}

check_error_logs() {
  local file line
  timeout 5 find /var/log -maxdepth 2 -type f -name '*error*log' -mmin -30 -size +0 | head -n 3 | while IFS= read -r file; do
    [[ -r $file ]] || { unseen "$file (no permission)"; continue; }
    line=$(tail -n 20 -- "$file" | grep -E 'error\]|crit\]|alert\]|ERROR' | tail -n 1 | mask)
    [[ $line ]] || continue
    warning "$file has new errors: ${line:0:260}" "$(next_for "$line" | grep . || call ReadSystemFile path "$file")"
  done
}
