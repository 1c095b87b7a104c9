# section TITLE LINES: its input under a title, masked and bounded, or nothing.
section() {
  mask | awk -v title="$1" -v most="$2" 'NR == 1 { print title ":" } NR <= most { print "  " substr($0, 1, 180) }
    END { if (NR > most) print "  and " NR - most " earlier ones" }'
}

# seconds_at TEXT: takes what SearchJournal's "since" does, such as "-2h", "2 hours ago" or a date.
seconds_at() {
  local text=$1 unit
  if [[ $text =~ ^-?([0-9]+)\ ?(s|sec|seconds?|m|min|minutes?|h|hours?|d|days?|w|weeks?)(\ ago)?$ ]]; then
    for unit in seconds minutes hours days weeks; do
      [[ $unit == "${BASH_REMATCH[2]:0:1}"* ]] && text="${BASH_REMATCH[1]} $unit ago"
    done
  fi
  [[ $text == today || $text == yesterday ]] && text+=' 00:00'
  date -f - +%s <<<"$text" 2>/dev/null | grep -xE '[0-9]+'
}

# changed_files LINES FOLDER...: by the time of the inode's change, which a new mode also sets, and which cannot be put back.
changed_files() {
  {
    timeout 10 find "${@:2}" -xdev -maxdepth 6 \( -name node_modules -o -name .git -o -name ld.so.cache -o -path '/etc/*-' -o -name 'rc?.d' \) -prune -o \
      -newerct "@$since" -printf '%C@\t%T@\t%Cm-%Cd %CH:%CM\t%TF %TH:%TM\t%y\t%m %u:%g\t%p\t%l\0' 2>/dev/null
    (($? == 124)) && echo "Could not see: all of ${*:2} within 10 s." >&2
  } | tr '\n\0' '?\n' | sort -rn | awk -F '\t' -v most="$1" "$CHANGED_FILES_AWK"
}

changed_packages() {
  local from
  from=$(date -d "@$since" '+%F %T')
  {
    cat /var/log/dpkg.log.1 /var/log/dpkg.log | awk '$3 ~ /^(install|upgrade|remove|purge)$/'
    sed -nE 's/^\[([0-9-]+)T([0-9:]+)[^ ]* \[ALPM\] ((installed|upgraded|downgraded|removed) )/\1 \2 \3/p' /var/log/pacman.log
    has rpm && rpm -qa --queryformat '%{INSTALLTIME} %{NAME} %{VERSION}-%{RELEASE}\n' | awk -v since="$since" '$1 >= since' |
      while read -r time name; do printf '%(%F %T)T installed %s\n' "$time" "$name"; done
  } 2>/dev/null | awk -v from="$from" '$1 " " $2 >= from { print substr($0, 6, 11) substr($0, 20) }' | tac
}

# logged PATTERN FILTER...: the newest entry of each text, with its count.
logged() {
  timeout 5 journalctl --quiet --no-pager --no-hostname --output=short-iso --reverse --since="@$since" "${@:2}" 2>/dev/null |
    grep -E "$1" | head -n 2000 | mask | awk '{ time = substr($1, 6, 5) " " substr($1, 12, 5); sub(/^[^ ]+ [^ ]+ +/, ""); sub(/\.service - .*/, ".service") }
      !count[$0]++ { texts[++all] = $0; times[all] = time }
      END { for (at = 1; at <= all; at++) print times[at], texts[at] (count[texts[at]] > 1 ? " [" count[texts[at]] " times]" : "") }'
}

# recent_changes SINCE
recent_changes() {
  require_gnu
  local since booted
  since=$(seconds_at "$1")
  [[ $since && $since -le $(date +%s) ]] || { echo 'Give a time in the past, such as "2 hours ago" or "2027-03-01 14:00".'; exit 1; }
  booted=$(sed -n 's/^btime //p' /proc/stat)
  printf 'Since %(%F %H:%M)T, newest first. It is now %(%F %H:%M %Z)T, and the last boot was at %(%F %H:%M)T.\n' "$since" -1 "$booted"
  {
    changed_files 14 /etc | section 'In /etc' 20
    changed_files 6 /usr/local /opt /srv /var/www /var/spool/cron /usr/bin /usr/sbin /usr/lib/systemd/system | section 'Programs, sites and crontabs' 10
    changed_packages | section Packages 5
    logged ': (Started|Stopped|Reloaded|Reload failed|Failed to start) ' _PID=1 |
      grep -vE 'sysgate-|timedated|[Ss]ession|[Uu]ser[@ -]|\.(timer|target|path|socket)|Stopped target' | section Services 6
    logged 'Startup finished' _PID=1 | section Boots 3
    logged 'COMMAND=|(user|group)(add|mod|del)\[|chage\[|passwd\[' --identifier={sudo,useradd,usermod,userdel,groupmod,gpasswd,chage,passwd} |
      section 'sudo and accounts' 4
  } | awk '{ print } END { if (!NR) print "Nothing has changed." }'
  [[ -r /etc/shadow ]] || echo "Could not see: folders that are closed to the user $(id -un)."
  [[ $(journalctl --quiet --system --lines=1 2>/dev/null) ]] || echo 'Could not see: restarts (they need the journal, and the group systemd-journal).'
}
