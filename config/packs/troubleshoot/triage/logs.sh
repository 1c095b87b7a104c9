# How programs mark an error in a line that has no priority.
ERROR_MARKS='\b(ERROR|FATAL|CRITICAL|PANIC)\b|\b([Ee]rror|[Ff]atal|panic):|[a-z](Error|Exception):|level"?[=:]"?(error|fatal)|\[(error|crit|alert|emerg)\]|:(error|crit)\]'

error_lines() { grep -aP -e "$ERROR_MARKS|(?i:$KNOWN_CAUSES)"; }

# Errors of programs that still run. The argument lists the units that are reported already.
check_journal() {
  local count unit message settings
  if [[ -z $(journal --system --lines=1) ]]; then
    unseen "the journal and the kernel's log (they need the group systemd-journal)"
    return
  fi
  {
    newest -30min --priority=err --output=with-unit
    # systemd's own programs say "ignoring" of a failure that does no harm.
    { newest -30min --output=with-unit; (($? == 124)) && unseen 'the older part of the last 30 minutes (the journal is too busy)' >&4; } |
      error_lines | grep -av ', ignoring'
  } | awk -v reported="$1" -v known="$KNOWN_CAUSES" "$LOGGED_ERRORS_AWK" | sort -rn | {
    for _ in 1 2 3 4; do
      read -r count unit message || break
      message=$(mask <<<"$message") settings=
      [[ $unit == *.service && ${message,,} =~ read-only|denied|permitted|too\ many|allocate|unreachable ]] && settings=$(unit_settings "$unit")
      [[ $unit == *.* ]] || { warning "$unit logged errors ($count): ${message:0:220}" "$(next_for "$message" || echo 'SearchJournal {"priority":"err"}')"; continue; }
      warning "$unit logged errors in the last 30 minutes ($count): ${message:0:220}${settings:+ | Set: ${settings:0:200}}" "$(next_for "$message" "$unit")"
    done
    unit=$(cut -d ' ' -f 2 | paste -sd ' ')
    [[ $unit ]] && warning "These logged errors too: $unit" "$(call SearchJournal unit "${unit%% *}")"
  }
  check_kernel_log
  count=$(newest -30min --output=cat --identifier=sshd --identifier=sshd-session | grep -cE '^(Failed password|Invalid user)')
  ((count >= 20)) && warning "$count SSH logins failed in the last 30 minutes." 'SearchJournal {"text":"Failed password|Invalid user"}'
  message=$(newest -30min --output=cat --identifier=systemd --identifier=systemd-journald | grep -m 1 -E 'Suppressed [0-9]+ messages|ordering cycle|killed by the OOM killer')
  [[ $message ]] && warning "systemd reports: ${message:0:200}" 'SearchJournal {"text":"Suppressed|ordering cycle|OOM killer"}'
  read -r count unit < <(newest -1min --lines=20000 --output=with-unit | awk 'match($0, /[^ ]+\.service[[:]/) { n[substr($0, RSTART, RLENGTH - 1)]++ }
    END { for (unit in n) print n[unit], unit }' | sort -rn)
  ((count >= 1000)) && note "$unit floods the journal: $count lines or more in the last minute." "$(call SearchJournal unit "$unit")"
} 4>&1

# Not --dmesg, which keeps to this boot: what brought a machine down was logged in the one before.
check_kernel_log() {
  local entries line memory='Killed process' faults='I/O error|-fs error|XFS.*[Cc]orrupt|BTRFS.*error|Hardware Error'
  local others='segfault at|blocked for more than|table full|apparmor="DENIED"|avc: +denied'
  [[ $(journal --lines=1 _TRANSPORT=kernel) ]] || { unseen "the kernel's log (the journal has none)"; return; }
  entries=$(newest -24h --output=short-iso _TRANSPORT=kernel | grep -E "$memory|$faults|$others")
  kernel() { grep -m 1 -E "$1" <<<"$entries" | mask | cut -c 1-200 | grep .; }
  line=$(kernel "$memory") && critical "Memory ran out: $line" 'SearchJournal {"kernel":true,"text":"Killed process"}'
  line=$(kernel "$faults") && critical "Disk or hardware error: $line" 'SearchJournal {"kernel":true,"priority":"warning"}'
  line=$(kernel "$others") && warning "The kernel reports: $line" 'SearchJournal {"kernel":true,"text":"segfault|blocked for|table full|denied"}'
}

# A line with a date is new if that is today or yesterday, and one with no date if it is near the end.
new_lines() {
  tail -n 5000 -- "$1" | awk -v from="$(date -d yesterday +%F)" '{ lines[NR] = $0 } END {
    for (at = 1; at <= NR; at++) {
      day = match(substr(lines[at], 1, 40), /20[0-9][0-9][-\/][01][0-9][-\/][0-3][0-9]/) ? substr(lines[at], RSTART, 10) : ""
      gsub(/\//, "-", day)
      if (day == "" ? at > NR - 200 : day >= from) print lines[at]
    } }'
}

check_error_logs() {
  local file line
  # The system's own logs repeat the journal, and an access log holds what clients chose to send.
  timeout 5 find /var/log -maxdepth 3 -type f \( -name '*log' -o -name '*.err' \) -mmin -30 -size +0 -printf '%T@ %p\n' |
    grep -vE '/(syslog|(auth|kern|daemon|user|cron|dpkg|bootstrap)\.log|lastlog|faillog)$|access[^/]*$|/(apt|audit)/' |
    sort -rn | head -n 30 | cut -d ' ' -f 2- | while IFS= read -r file; do
    [[ -r $file ]] || { unseen "$file (no permission)"; continue; }
    line=$(new_lines "$file" | grep -aP -e "$ERROR_MARKS|\[warn\]|(?i:$KNOWN_CAUSES)" | tail -n 1 | mask)
    [[ $line ]] || continue
    warning "$file has new errors: ${line:0:260}" "$(next_for "$line" || read_hint "$file")"
  done | head -n 4
  for file in /var/log/{nginx,apache2,httpd}/*access*log; do
    [[ $(find "$file" -mmin -30) ]] || continue
    line=$(tail -n 200 -- "$file" | awk '$9 >= 500 && $9 < 600 { n++; last = $9 " for " $7 } END { if (n) print n " of the last " NR " requests failed, the latest with " last }' | mask)
    [[ $line ]] && note "$file: ${line:0:160}" "$(read_hint "$file")"
  done | head -n 2
}
