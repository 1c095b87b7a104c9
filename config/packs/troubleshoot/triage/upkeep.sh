check_upkeep() {
  local file names
  [[ $(timeout 3 timedatectl show --property=NTPSynchronized --value) == no ]] && note 'The clock is not synchronised.' 'SearchJournal {"text":"timesyncd|chrony|ntp"}'
  names=$(awk '/^Package:/ { name = $2 } /^Status:/ && /half-|unpacked|reinstreq/ { printf " %s", name }' /var/lib/dpkg/status)
  [[ $names ]] && warning "Packages are half installed:${names:0:200}. Unless apt is at work now, run dpkg --configure -a." 'ReadSystemFile {"path":"/var/log/dpkg.log"}'
  [[ -e /run/reboot-required ]] && note 'An update is waiting for a reboot.'
  [[ -e /run/nologin || -e /etc/nologin ]] && warning 'Only root can log in, because /run/nologin or /etc/nologin exists.' 'SearchJournal {"text":"nologin"}'
  for file in /etc/cron.d/*; do
    if [[ -e /etc/debian_version && ${file##*/} == *.* && $file != *.dpkg-* ]]; then names='its name has a dot'
    elif [[ $(find -L "$file" ! -user root -o -perm /022) ]]; then names="it is not root's, or others may write it"
    elif [[ $(tail -c 1 -- "$file") ]]; then names='its last line has no newline'
    else continue; fi
    warning "cron ignores $file: $names." "$(call InspectPath path "$file")"
  done
}
