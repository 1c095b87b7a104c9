check_upkeep() {
  local names pid journal_files=(/var/lib/dpkg/updates/[0-9]*)
  [[ $(timeout 3 timedatectl show --property=NTPSynchronized --value) == no ]] && note 'The clock is not synchronised.' 'SearchJournal {"text":"timesyncd|chrony|ntpd"}'
  [[ -e /run/reboot-required ]] && note 'An update is waiting for a reboot.' 'RecentChanges {"since":"30 days ago"}'
  [[ -e /var/lib/pacman/db.lck ]] && note 'pacman is at work, or has left its lock behind.' 'InspectPath {"path":"/var/lib/pacman/db.lck"}'
  has dpkg-query || return
  # Not the file "status": what a killed dpkg did last is still in updates/, which dpkg-query reads too.
  # shellcheck disable=SC2016 # These are dpkg's fields.
  names=$(dpkg-query --show --showformat '${Package} ${Status}\n' | awk '/ (half-|unpacked|reinstreq|triggers-)/ { printf " %s", $1 }')
  pid=$(lock_holder /var/lib/dpkg/lock-frontend | grep . || lock_holder /var/lib/dpkg/lock)
  if [[ $pid ]]; then
    warning "No package can be installed now: $(process "$pid") holds dpkg's lock." "$(details "$pid")"
  elif [[ $names ]] || ((${#journal_files[@]})); then
    warning "A package run was interrupted${names:+, and these are half installed:${names:0:200}}. dpkg --configure -a finishes it." "$(read_hint /var/log/dpkg.log)"
  fi
  names=$(dpkg --get-selections | awk '$2 == "hold" { printf " %s", $1 }')
  [[ $names ]] && note "These packages are held, and get no upgrades:${names:0:200}"
}

check_log_rotation() {
  local line
  # With --debug it only reads. It still tries to change its user, which only root may.
  line=$(timeout 5 logrotate --debug /etc/logrotate.conf 2>&1 | grep -E '^error:|^(warning: )?Ignoring .* (mode|owner|writable)' |
    grep -vE 'switching|Permission denied|not permitted|state file' | head -n 1 | mask)
  [[ $line ]] && warning "logrotate passes over some logs: ${line:0:240}" 'ListFiles {"path":"/etc/logrotate.d"}'
}

check_cron() {
  local file fault user path command
  for file in /etc/cron.{d,hourly,daily,weekly,monthly}/*; do
    fault=$(why_ignored "$file") && warning "cron ignores $file: $fault." "$(call InspectPath path "$file")"
  done
  cron_jobs | head -n 100 | while IFS=$'\t' read -r file user path _ command; do
    fault=$(job_fault "$user" "$path" "$command") && warning "A cron job in $file cannot work: $fault." 'ListSchedules {}'
  done | head -n 3
  # The jobs that packages bring mostly stand back for a timer.
  file=$(cron_jobs | grep -vE 'systemd|run-parts' | head -n 1 | cut -f 1)
  [[ $file && $(</proc/1/comm) != bwrap ]] && ! is_cron_running && warning "cron is not running, so the jobs in $file do not run." 'ListSchedules {}'
}
