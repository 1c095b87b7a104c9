# Each check_* function prints findings as lines of three tab-separated fields: a rank, the finding, and the call to
# make next. The checks run side by side, and `report` sorts their lines and keeps the result short.
tools:
  - name: Triage
    description: Start here when something is wrong or slow. Checks services, disks, load, memory and more. Lists what needs attention, worst first, each with the call to make next.
    readOnly: true
    timeoutSeconds: 45
    command: |
      set +e
      export LC_ALL=C
      shopt -s nullglob

      finding() { local text=${2//[[:cntrl:]]/ } next=${3//[[:cntrl:]]/ }; printf '%s\t%s\t%s\n' "$1" "${text:0:600}" "$next"; }
      critical() { finding 1 "$@"; }
      warning() { finding 2 "$@"; }
      note() { finding 3 "$@"; }
      unseen() { finding 4 "$1"; }
      # call TOOL NAME TEXT
      call() { local text=${3//\\/\\\\}; printf '%s {"%s":"%s"}' "$1" "$2" "${text//\"/\\\"}"; }
      has() { command -v "$1" >/dev/null; }
      mib() { echo "$((10#0${1//[^0-9]/} / 1024)) MiB"; }
      journal() { timeout 10 journalctl --quiet --no-pager --no-hostname "$@"; }
      process() { echo "$(<"/proc/$1/comm") (PID $1)"; }
      details() { echo "ProcessDetails {\"pid\":$1}"; }

      known_causes='already in use|permission denied|no such file|no space left|read-only file system|too many open files'
      known_causes+='|out of memory|connection refused|could not resolve|name resolution|certificate has expired'

      # next_for MESSAGE UNIT [COMMAND LINE]: the call that follows up an error message.
      next_for() {
        local port path files
        path=$(grep -oE "(^|[ \"'(=])/[^][ \"'(),:;]+" <<<"$1" | tail -n 1)
        path=/${path#*/}
        case ${1,,} in
          *'already in use'*)
            port=$(grep -oiE "(:|port[ =]|', )[0-9]{2,5}\b" <<<"$1" | tail -n 1 | tr -dc 0-9)
            [[ $port ]] || port=$(grep -oiE '(:|port[ =]|-p )[0-9]{2,5}\b' <<<"$3" | tail -n 1 | tr -dc 0-9)
            echo "PortOwner {${port:+\"port\":$port}}"
            return ;;
          *'permission denied'* | *'no such file'* | *'read-only file system'*)
            [[ $path != / ]] && call InspectPath path "$path" && return ;;
          *'too many open files'*)
            [[ $2 ]] && call SearchJournal unit "$2" && return ;;
          *'no space left'*)
            [[ $path != / ]] && call LargestFiles path "${path%/*}/" && return ;;
          *'connection refused'*)
            port=$(grep -oE '(127\.0\.0\.1|localhost|\[::1\]):[0-9]+' <<<"$1" | head -n 1)
            [[ $port ]] && echo "PortOwner {\"port\":${port##*:}}" && return ;;
        esac
        files=$(grep -oE '/etc/[A-Za-z0-9_./@+-]+(:[0-9]+)?' <<<"$1 $3")
        for path in $files; do
          [[ -f ${path%:*} ]] || continue
          if [[ $path =~ :([0-9]+)$ || $1 =~ line\ ([0-9]+) ]] && ((10#${BASH_REMATCH[1]} > 30)); then
            echo "ReadSystemFile {\"path\":\"${path%:*}\",\"line\":$((10#${BASH_REMATCH[1]} - 10))}"
          else
            call ReadSystemFile path "${path%:*}"
          fi
          return
        done
        [[ $2 ]] && call SearchJournal unit "$2"
      }

      # The most telling line of a unit's last failed run.
      last_error() {
        journal --unit="$1" --lines=80 --output=short-unix | awk -v known="$known_causes" '
          function endRun() { if (best != "") chosen = best; best = ""; bestScore = 0 }
          $2 == "systemd[1]:" { if (/Failed with result|Scheduled restart/) endRun(); next }
          {
            sub(/^[0-9.]+ [^ ]+ /, ""); sub(/^ +/, ""); line = tolower($0); score = 1
            if (line ~ /error|fail|cannot|invalid|unable|denied/) score = 2
            if (line ~ /(error|exception|fatal|panic):|emerg/) score = 3
            if (line ~ known) score = 4
            if (score > bestScore || score == 1 && bestScore == 1) { best = $0; bestScore = score }
          }
          END { print substr(chosen != "" ? chosen : best, 1, 260) }'
      }

      # explain_unit NAME WHAT-HAPPENED
      explain_unit() {
        local error runs user word named
        error=$(last_error "$1")
        runs=$(systemctl show --property=ExecStart -- "$1" | sed -n '1s/.*argv\[\]=\(.*\) ; ignore_errors.*/\1/p')
        user=$(systemctl show --property=User -- "$1")
        user=${user#User=}
        # A parser's error seldom names its file, but the service's own script may.
        while read -r word; do
          [[ $word == /* && -f $word ]] && named+=" $(grep -IoE -m 3 '/etc/[A-Za-z0-9_./@+-]+' -- "$word")"
        done <<<"${runs// /$'\n'}"
        critical "$1 $2.${error:+ Log: $error}${runs:+ | Runs${user:+ as $user}: ${runs:0:140}}" \
          "$(next_for "$error" "$1" "$runs $named")"
      }

      # One line for each unit in trouble: the kind of trouble, the unit, and details.
      troubled_units() {
        local properties=Id,LoadState,ActiveState,SubState,Result,NRestarts,ExecMainCode,ExecMainStatus,Type,Restart
        properties+=,UnitFileState,ConditionResult,ConditionTimestampMonotonic,StateChangeTimestampMonotonic,WantedBy
        properties+=,TriggeredBy,TimersCalendar,LastTriggerUSec,NeedDaemonReload,TasksCurrent,TasksMax,FragmentPath
        {
          awk '$2 != "not-found" || $3 != "inactive" { print $1 }' <<<"$1"
          # systemd forgets a stopped unit that nothing refers to.
          find /etc/systemd/system -maxdepth 1 -type f \( -name '*.service' -o -name '*.timer' \) ! -name '*@.*' -printf '%f\n'
        } | sort -u | tr '\n' '\0' |
          xargs -0 timeout 15 systemctl show --property="$properties" -- | awk '
          function judge(  id, state, age, ending, isEnabled, wasSkipped, isDaemon) {
            id = u["Id"]; state = u["ActiveState"]; age = now - u["StateChangeTimestampMonotonic"] / 1e6
            ending = u["Result"]
            if (u["ExecMainCode"] + 0 > 0 && (ending == "success" || u["ExecMainStatus"] + 0 > 0))
              ending = (ending ~ /exit-code|signal|success/ ? "" : ending ", ") \
                (u["ExecMainCode"] == 1 ? "exit code " : "signal ") u["ExecMainStatus"]
            isEnabled = u["UnitFileState"] == "enabled"
            wasSkipped = u["ConditionResult"] == "no" && u["ConditionTimestampMonotonic"] + 0 > 0
            isDaemon = u["Type"] ~ /forking|notify/ || u["Restart"] != "no" || u["ExecMainCode"] != 1
            if (u["LoadState"] ~ /bad-setting|error/) print "invalid", id
            else if (state == "failed") print "failed", id, ending
            else if (u["SubState"] ~ /^auto-restart/) print "loop", id, u["NRestarts"] " restarts, " ending
            else if (u["NRestarts"] + 0 >= 3 && state != "inactive" && age < 60) print "loop", id, u["NRestarts"] " restarts"
            else if (state ~ /activating/ && u["Type"] != "oneshot" && age > 120) print "stuck", id, state
            else if (u["SubState"] == "elapsed" && u["TimersCalendar"] != "")
              print (u["LastTriggerUSec"] ~ /[0-9]/ ? "spent" : "never"), id, u["TimersCalendar"]
            else if (state == "inactive" && isEnabled && !wasSkipped && u["TriggeredBy"] == "" && (id ~ /\.timer$/ ||
              id ~ /\.service$/ && u["WantedBy"] ~ /multi-user/ && u["Type"] !~ /oneshot|idle|dbus/ && isDaemon))
              print "stopped", id
            else if (state == "inactive" && id ~ /\.timer$/ && u["FragmentPath"] ~ /^\/etc\// && !isEnabled) print "off", id
            else if (u["TasksMax"] + 0 > 5 && u["TasksCurrent"] + 0 >= 0.9 * u["TasksMax"] && u["TasksCurrent"] + 0 < 1e9)
              print "tasks", id, u["TasksCurrent"] " of its " u["TasksMax"]
            else if (u["NeedDaemonReload"] == "yes") print "edited", id
            split("", u)
          }
          BEGIN { getline uptime < "/proc/uptime"; now = uptime + 0 }
          $0 == "" { judge(); next }
          { at = index($0, "="); u[substr($0, 1, at - 1)] = substr($0, at + 1) }
          END { judge() }'
      }

      check_units() {
        local units kind unit detail logs explained=0 others= reported=' '
        if ! units=$(timeout 10 systemctl list-units --all --plain --no-legend --full --type=service,timer,socket,mount,swap,path); then
          unseen 'services and timers (systemd is not running, or cannot be reached)'
          return
        fi
        while read -r kind unit detail; do
          logs=$(call SearchJournal unit "$unit")
          case $kind in
            failed | loop)
              reported+="$unit "
              if ((++explained > 5)); then others+=" $unit"
              elif [[ $kind == loop ]]; then explain_unit "$unit" "is in a crash loop ($detail)"
              else explain_unit "$unit" "has failed ($detail)"; fi ;;
            invalid)
              detail=$(journal --unit="$unit" --lines=20 --output=cat | grep -E '^/.*:[0-9]+:|Refusing' | tail -n 2)
              critical "$unit cannot be loaded, because its unit file is invalid. $detail" "$(next_for "$detail" "$unit")" ;;
            never | spent)
              detail=${detail#*\{ }
              [[ $kind == never ]] && warning "$unit never fires: the date in ${detail%% ;*} does not exist, or is past." "$logs"
              [[ $kind == spent ]] && note "$unit will not fire again: ${detail%% ;*} has no date to come." "$logs" ;;
            stuck) warning "$unit has been $detail for over two minutes." "$logs" ;;
            stopped) warning "$unit is enabled, but is not running." "$logs" ;;
            off) note "$unit will not fire: it is neither enabled nor started." "$(call ReadSystemFile path "/etc/systemd/system/$unit")" ;;
            tasks) warning "$unit has $detail processes and threads (TasksMax)." "$logs" ;;
            edited) note "The file of $unit has changed, and systemctl daemon-reload has not been run." "$logs" ;;
          esac
        done < <(troubled_units "$units")
        [[ $others ]] && critical "Also failed or looping:$others" 'SearchJournal {"priority":"err"}'
        check_journal "$reported"
      }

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
          journal --since=-30min --lines=3000 --output=with-unit | grep -iE "$known_causes" | grep -v ', ignoring'
        } | awk -v reported="$1" '
          /^[^ ]/ && match($0, /[^ ]+: /) && !seen[$0]++ {
            unit = substr($0, RSTART, RLENGTH - 2); sub(/\[.*/, "", unit)
            if (unit !~ /\.service$/ || index(reported, " " unit " ")) next
            count[unit]++; last[unit] = substr($0, RSTART + RLENGTH, 220)
          }
          END { for (unit in count) print count[unit], unit, last[unit] }' | sort -rn | head -n 3 |
          while read -r count unit message; do
            warning "$unit logged errors in the last 30 minutes ($count): $message" "$(next_for "$message" "$unit")"
          done
        message=$(journal --dmesg --since=-24h --output=short-iso --lines=5000)
        [[ $(journal --dmesg --lines=1) ]] || unseen "the kernel's log (the journal has none)"
        kernel() { grep -E "$1" <<<"$message" | tail -n 1 | cut -c 1-200 | grep .; }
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
          line=$(tail -n 20 -- "$file" | grep -E 'error\]|crit\]|alert\]|ERROR' | tail -n 1)
          [[ $line ]] || continue
          warning "$file has new errors: ${line:0:260}" "$(next_for "$line" | grep . || call ReadSystemFile path "$file")"
        done
      }

      check_disks() {
        local blocks inodes size free percent mount type
        local skip='^(devtmpfs|squashfs|iso9660|erofs|efivarfs|udf|fuse.snapfuse)$'
        # Without the device's name, which may hold spaces.
        blocks=$(timeout 5 df -lk --output=fstype,size,avail,pcent,target)
        inodes=$(timeout 5 df -l --output=fstype,itotal,ipcent,target)
        [[ $blocks ]] || unseen 'disk space (df gave no answer)'
        while read -r type size free percent mount; do
          [[ $percent =~ ^(9[0-9]|1[0-9][0-9])%$ && ! $type =~ $skip && -d $mount ]] || continue
          finding "$((${percent%\%} >= 97 ? 1 : 2))" "The file system $mount is $percent full ($(mib "$free") free of $(mib "$size"))." "$(call LargestFiles path "$mount")"
        done <<<"$blocks"
        while read -r type size percent mount; do
          [[ $percent =~ ^(9[0-9]|100)%$ && ! $type =~ $skip && -d $mount ]] || continue
          finding "$((${percent%\%} >= 97 ? 1 : 2))" "The file system $mount has used $percent of its $size inodes: it holds too many files." "$(call LargestFiles path "$mount")"
        done <<<"$inodes"
        # A sandbox makes its own mounts read-only. The last field of mountinfo tells of the file system itself.
        awk 'FILENAME == "/etc/fstab" { if ($1 !~ /^#/ && $2 ~ /^\//) { sub(/\/+$/, "", $2); wanted[$2 == "" ? "/" : $2] = "," $4 "," }; next }
          { mounted[$5] = 1; isDisk = $(NF - 2) ~ /^(ext[234]|xfs|btrfs)$/ }
          $NF ~ /^ro(,|$)/ && ($5 in wanted ? wanted[$5] !~ /,ro,/ : isDisk && $5 == "/") { print "read-only", $5 }
          $(NF - 2) ~ /^(nfs4?|cifs|smb3|ceph|fuse.sshfs)$/ { print "remote", $5 }
          END { for (path in wanted) if (!(path in mounted) && wanted[path] !~ /,noauto,/) print "missing", path }' \
          /etc/fsta[b] /proc/self/mountinfo | sort -u | while read -r type mount; do
          printf -v mount %b "${mount//\\/\\0}"
          case $type in
            read-only) critical "The file system $mount is read-only, though it should be writable." 'SearchJournal {"kernel":true,"priority":"err"}' ;;
            missing) warning "$mount is in /etc/fstab, but is not mounted." 'ReadSystemFile {"path":"/etc/fstab"}' ;;
            remote) timeout -s KILL 2 stat -f -- "$mount" >/dev/null || critical "The network mount $mount does not answer." 'SearchJournal {"kernel":true}' ;;
          esac
        done
        grep -qE '\[U*_[U_]*\]' /proc/mdstat && critical 'A RAID array has lost a disk.' 'SearchJournal {"kernel":true,"text":"md[0-9/]"}'
        [[ -k /tmp ]] || warning "/tmp has mode $(stat -c %a /tmp), and should have 1777." 'InspectPath {"path":"/tmp"}'
        grep -qE 'systemd-private[^ ]* /tmp ' /proc/self/mountinfo && unseen '/tmp (the sandbox has its own)'
      }

      # For each process: PID, state, parent, CPU ticks, pages in memory. The name in between may hold spaces.
      sample() { cat /proc/[0-9]*/stat | sed 's/ (.*) / /' | awk '{ print $1, $2, $3, $13 + $14, $23 }'; }

      check_load() {
        local before after start pid amount load cores total available
        start=$(date +%s%N) before=$(sample)
        sleep 0.5
        after=$(sample)
        read -r amount pid < <(awk -v ms=$((($(date +%s%N) - start) / 1000000)) \
          '$1 in ticks { print int(($4 - ticks[$1]) * 1000 / ms), $1 } { ticks[$1] = $4 }' <<<"$before"$'\n'"$after" | sort -rn)
        read -r load _ </proc/loadavg
        cores=$(grep -c '^cpu[0-9]' /proc/stat)
        if ((${load%.*} * 2 >= cores * 3)); then
          warning "The load is $load on $cores CPUs. The busiest process is $(process "$pid"), at $amount% of a CPU." "$(details "$pid")"
        elif ((amount >= 50)); then
          note "$(process "$pid") uses $amount% of a CPU." "$(details "$pid")"
        fi
        read -r total available < <(awk '/^Mem(Total|Available):/ { printf "%s ", $2 }' /proc/meminfo)
        if ((available * 10 < total)); then
          read -r pid _ _ _ amount < <(sort -k5,5rn <<<"$after")
          finding "$((available * 20 < total ? 1 : 2))" "Memory is short: $(mib "$available") of $(mib "$total") is available. The largest process is $(process "$pid"), with $(mib $((amount * $(getconf PAGESIZE) / 1024)))." "$(details "$pid")"
        fi
        read -r amount pid < <(awk '$2 == "Z" { n[$3]++ } END { for (parent in n) print n[parent], parent }' <<<"$after" | sort -rn)
        ((amount >= 20)) && warning "$(process "$pid") has $amount zombie children that it does not collect." "$(details "$pid")"
        read -r amount pid < <(awk '$2 == "D" && waits[$1]++ { n++; pid = $1 } END { print n + 0, pid }' <<<"$before"$'\n'"$after")
        ((amount >= 3)) && warning "$amount processes are stuck waiting for a disk or a mount, such as $(process "$pid")." "$(details "$pid")"
        amount=$(sed -n 's/^full avg10=[^ ]* avg60=\([0-9]*\).*/\1/p' /proc/pressure/io)
        ((amount >= 25)) && warning "The disks are overloaded: all work waited for them $amount% of the last minute." 'SearchJournal {"kernel":true}'
        [[ -e /proc/1/comm && $(</proc/1/comm) != bwrap ]] || unseen 'other processes (they are hidden from this user or sandbox)'
      }

      check_open_files() {
        local pid count limit size link
        readlink /proc/1/fd/0 >/dev/null || unseen "the open files of other users' processes (they need root)"
        { grep -H '^Max open files' /proc/[0-9]*/limits; timeout 10 find /proc/[0-9]*/fd -mindepth 1 -maxdepth 1; } |
          awk '{ split($1, path, "/") } NF > 1 { limit[path[3]] = $4; next } { open[path[3]]++ }
            END { for (pid in open) if (limit[pid] + 0 > 8 && open[pid] >= 0.9 * limit[pid]) print pid, open[pid], limit[pid] }' |
          head -n 2 | while read -r pid count limit; do
          critical "$(process "$pid") has $count files open, and its limit is $limit." "$(details "$pid")"
        done
        read -r size link < <(timeout 10 find /proc/[0-9]*/fd -lname '* (deleted)' ! -lname '/memfd:*' -exec stat -Lc '%s %n' {} + | sort -rn)
        pid=${link#/proc/} pid=${pid%%/*}
        ((size >= 500 * 1024 * 1024)) && warning "$(process "$pid") holds $(mib $((size / 1024))) in $(readlink "$link")." "$(details "$pid")"
      }

      check_certificates() {
        local file end days
        has openssl || { unseen 'certificates (openssl is not installed)'; return; }
        {
          # The links in the system's store, and its bundles, are other people's authorities.
          timeout 10 find /etc /usr/local/etc /opt /srv -xdev -maxdepth 5 \( -name archive -o -name ca-trust -o -name 'ca-certificates*' \
            -o -name 'ca-bundle*' -o -name node_modules -o -path '/etc/ssl/certs/*' -type l \) -prune \
            -o \( -name '*.pem' -o -name '*.crt' -o -name '*.cer' -o -name '*.cert' \) ! -name chain.pem -xtype f -size -64k -print
          grep -RhE '^\s*(ssl_certificate|SSLCertificateFile)\s' /etc/nginx /etc/apache2 /etc/httpd | grep -oE '/[^";]+'
        } | awk '!seen[$0]++' | {
          local checked=0
          while IFS= read -r file; do
            ((++checked > 100)) && { unseen 'certificates past the first 100'; break; }
            end=$(openssl x509 -noout -enddate -in "$file") || continue
            end=$(date -ud "${end#*=}" +%s)
            days=$(((end - $(date +%s) + 43200) / 86400))
            if ((end < $(date +%s))); then
              finding "$((days < -60 ? 3 : 1))" "The certificate $file ended on $(date -ud "@$end" +%F)." "$(call CertificateExpiry path "$file")"
            elif ((days <= 21)); then
              finding "$((days <= 7 ? 1 : 2))" "The certificate $file ends on $(date -ud "@$end" +%F), in $days days." "$(call CertificateExpiry path "$file")"
            fi
          done | sort -s -k1,1n | awk '$1 == 4 || ++shown <= 4; END { if (shown > 4) print "2\t" shown - 4 " more certificates end soon or have ended.\tCertificateExpiry {\"path\":\"/etc\"}" }'
        }
        [[ -r /etc/shadow ]] || unseen "files and certificates that are closed to the user $(id -un)"
      }

      check_network() {
        local name state used most
        if ! grep -vE '^ *(lo|sit0|tunl0|ip6tnl0):' /proc/net/dev | grep -q :; then
          unseen 'the network (only loopback is visible)'
        else
          awk '$2 == "00000000" && $8 == "00000000" || $1 ~ /^0+$/ && $2 == "00" && $NF != "lo" { found = 1 } END { exit found }' \
            /proc/net/route /proc/net/ipv6_rout[e] && warning 'There is no default route, so other networks cannot be reached.' 'SearchJournal {"text":"dhcp|link is|carrier"}'
          for name in $(awk 'NR > 1 && $2 == "00000000" { print $1 }' /proc/net/route); do
            state=$(<"/sys/class/net/$name/operstate")
            [[ $state == *down ]] && critical "The default route's interface $name has no link." "$(call SearchJournal text "$name")"
          done
        fi
        if [[ ! -e /etc/resolv.conf ]]; then
          warning 'Names cannot be resolved: /etc/resolv.conf is missing, or is a broken link.' 'InspectPath {"path":"/etc/resolv.conf"}'
        elif ! grep -qE '^\s*nameserver\s' /etc/resolv.conf; then
          warning 'Names cannot be resolved: /etc/resolv.conf has no nameserver.' 'ReadSystemFile {"path":"/etc/resolv.conf"}'
        elif ! grep -E '^\s*nameserver\s' /etc/resolv.conf | grep -qvE '\s127\.0\.(0\.(1|53)|1\.1)\s*$' && ! grep -qE '^ *[0-9]+: [0-9A-F]+:0035 ' /proc/net/udp /proc/net/udp6; then
          warning 'Names cannot be resolved: /etc/resolv.conf names only this machine, and nothing listens on port 53.' 'PortOwner {"port":53}'
        fi
        used=$(</proc/sys/net/netfilter/nf_conntrack_count) most=$(</proc/sys/net/netfilter/nf_conntrack_max)
        ((most > 0 && used * 10 >= most * 9)) && critical "The firewall's connection table holds $used of $most entries." 'SearchJournal {"kernel":true,"text":"conntrack"}'
        ss -Hltn | awk '$3 > 0 && $2 > $3 { sub(/.*:/, "", $4); print $4 }' | sort -u | head -n 2 | while read -r name; do
          critical "The program on port $name does not accept its connections: their queue is full." "PortOwner {\"port\":$name}"
        done
        unseen 'firewall rules, and whether other hosts answer (never checked)'
      }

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

      # Past the budget, a finding keeps only its start.
      report() {
        awk NF | sort -s -k1,1n | awk -F '\t' '
          BEGIN { split("CRITICAL WARNING NOTE", label, " ") }
          $1 == 4 { unseen = unseen (unseen ? "; " : "") $2; next }
          { found++; text = label[$1] ": " $2 ($3 ? "\n  Next: " $3 : "") }
          bytes + length(text) > 2800 { text = label[$1] ": " substr($2, 1, 70) (length($2) > 70 ? "..." : "") }
          bytes > 3400 { left++; next }
          { print text; bytes += length(text) + 1 }
          END {
            if (!found) print "Nothing that was checked needs attention."
            if (left) print left " lesser findings are left out."
            if (unseen) print "Could not see: " unseen "."
          }'
      }

      {
        find / -maxdepth 0 -printf '' || unseen "all that needs GNU's find and coreutils (this machine has others)"
        # They run side by side, and are read in this order, so that identical hosts give the same text.
        cat <(check_units) <(check_disks) <(check_load) <(check_open_files) \
          <(check_certificates) <(check_network) <(check_error_logs) <(check_upkeep)
      } 2>/dev/null | report
