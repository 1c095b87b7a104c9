# Modes and accounts that break many programs at once, each with an error that points elsewhere.
check_access() {
  local file names
  for file in / /etc /usr /var /run /home /etc/{resolv.conf,hosts,nsswitch.conf,passwd,group,services,localtime,ld.so.cache} /etc/ssl/certs{,/ca-certificates.crt}; do
    [[ $(find -L "$file" -maxdepth 0 \( -type d ! -perm -001 -o -type f ! -perm -004 \)) ]] || continue
    warning "$file has mode $(stat -Lc %a "$file"), so programs that do not run as root cannot use it." "$(call InspectPath path "$file")"
  done
  for file in /tmp /var/tmp; do
    [[ ! -d $file || $(stat -Lc %a "$file") == 1777 ]] || warning "$file has mode $(stat -Lc %a "$file"), and should have 1777." "$(call InspectPath path "$file")"
  done
  [[ -c /dev/null && $(stat -c %a /dev/null) == 666 ]] || critical '/dev/null is not a device that all may write.' 'InspectPath {"path":"/dev/null"}'
  file=$(type -P sudo) && [[ ! -u $file ]] && warning 'sudo cannot work: it has lost its setuid bit.' "$(call InspectPath path "$file")"
  find /etc/sudoers /etc/sudoers.d -type f \( ! -user root -o -perm -002 \) | head -n 2 | while IFS= read -r file; do
    warning "sudo ignores $file: it is not root's, or all may write it." "$(call InspectPath path "$file")"
  done
  # Only the place: the line itself is private.
  file=$([[ -r /etc/sudoers ]] && visudo -c 2>&1 | grep -m 1 -oE '^/etc/[^ :]+:[0-9]+')
  [[ $file ]] && warning "sudo's rules have a syntax error at $file." "$(call InspectPath path "${file%:*}")"
  for file in /home/*/.ssh/authorized_keys /root/.ssh/authorized_key[s]; do
    names=$(find "$file" "${file%/*}" "${file%/*/*}" -maxdepth 0 ! -type l -perm -002 -print -quit)
    [[ $names ]] && warning "sshd refuses the keys in $file, because all may write $names." "$(call InspectPath path "$file")"
  done | head -n 2
  names=$(awk -F : -v today=$(($(date +%s) / 86400)) '$8 != "" && $8 <= today && $8 != 1 || $3 != "" && $5 != "" && $3 + $5 < today || $3 == "0" { printf " %s", $1 }' /etc/shadow)
  [[ $names ]] && note "These accounts or their passwords have expired, which stops their logins and cron jobs:${names:0:200}" 'RecentChanges {}'
  for file in /run/nologin /etc/nologin; do
    [[ -e $file ]] && warning "Only root can log in, because $file exists." "$(read_hint "$file")"
  done
}
