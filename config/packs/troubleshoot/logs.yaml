tools:
  - name: SearchJournal
    description: Search what the whole machine, one unit or the kernel logged. Shows the newest matches.
    readOnly: true
    parameters:
      - { name: text, description: A regular expression., required: false, allowLeadingDash: true }
      - { name: unit, type: unit, required: false, allowLeadingDash: true }
      - { name: priority, description: This or worse., enum: [err, warning], required: false }
      - { name: kernel, type: boolean, required: false }
      - { name: since, description: Such as "1 hour ago"., required: false, allowLeadingDash: true }
      - { name: lines, type: integer, default: 20, min: 1, max: 200 }
    command: |
      set +e
      command -v journalctl >/dev/null || { echo 'This machine has no journal. ReadSystemFile reads the logs in /var/log.'; exit 1; }
      if [[ -z $(journalctl --quiet --no-pager --system --lines=1 2>/dev/null) ]]; then
        echo "Could not see: the system's journal (the user $(id -un) needs the group systemd-journal)."
        [[ $(journalctl --quiet --no-pager --lines=1 2>/dev/null) ]] || exit 0
      fi
      # Repeats are folded, so more entries are read than are shown. With no match journalctl fails, but says nothing.
      entries=$(journalctl --quiet --no-pager --no-hostname --output=short-iso --reverse --lines=$(({{lines}} * 10)) \
        {{#if text}}--case-sensitive=false --grep={{text}}{{/if}} {{#if unit}}--unit={{unit}}{{/if}} \
        {{#if priority}}--priority={{priority}}{{/if}} {{#if since}}--since={{since}}{{/if}} \
        {{#if kernel}}_TRANSPORT=kernel{{/if}} 2>&1) || [[ -z $entries ]] || { printf '%s\n' "$entries"; exit 1; }
      # The lines of one entry are joined, so that they keep their order.
      printf %s "$entries" | awk '{ printf "%s%s", (sub(/^ +/, "") ? " | " : NR > 1 ? "\n" : ""), $0 }' |
        awk -v most={{lines}} '
          { key = $0; sub(/^[^ ]+ /, "", key); sub(/\[[0-9]+\]:/, ":", key); sub(/counter is at [0-9]+/, "", key) }
          count[key]++ { next }
          shown == most { hasMore = 1; next }
          { keys[++shown] = key; line[shown] = substr($0, 1, 300) }
          END {
            if (!shown) print "No entries match."
            if (hasMore || NR >= most * 10) print "[There are older entries. Raise lines, or narrow the search.]"
            for (; shown; shown--) print line[shown] (count[keys[shown]] > 1 ? " [" count[keys[shown]] " times]" : "")
          }'

  # The gateway passes the real path. The guards look at the file once it is open, so a swapped link cannot mislead them.
  - name: ReadSystemFile
    description: Read a page of a config file, or the end of a log, with line numbers. Keys and private files are refused.
    readOnly: true
    parameters:
      - { name: path, type: file, under: [/etc, /var/log] }
      - { name: line, description: Where to start., type: integer, required: false, min: 1 }
    command: |
      set +e
      export LC_ALL=C
      path={{path}}
      refuse() { printf 'Cannot read %s: %s.\n' "$path" "$1"; exit 1; }
      [[ -f $path ]] || refuse 'it is not a regular file'
      [[ -r $path ]] || refuse "the user $(id -un) has no permission. InspectPath shows who has"
      exec 3<"$path"
      file=/proc/self/fd/3
      [[ $(readlink "$file") == "$path" ]] || refuse 'it was moved, or became a link'

      case ${path,,} in
        /etc/pam.d/* | /etc/login.defs | *.pub) ;;
        *shadow | *shadow[-.~]* | *passwd | *passwd[-.~]* | *password | *passwords | *.pgpass | *netrc | *secret | *secrets | \
          *.key | *_key | */id_* | *.p12 | *.pfx | *.jks | *keytab | *.env | *token | */credentials | */userlist.txt)
          refuse 'its name is that of a key or a password file' ;;
      esac
      if [[ $path == /etc/* ]]; then
        [[ $(stat -Lc %A "$file") == ???????r* ]] || refuse 'it is not open to all users'
        folder=$path
        while folder=${folder%/*} && [[ $folder ]]; do
          [[ $(stat -c %A -- "$folder") == *[xt] ]] || refuse 'its folder is not open to all users'
        done
      fi
      secrets='-----BEGIN [A-Z ]*(PRIVATE KEY|Static key)|^PuTTY-User-Key-File|AGE-SECRET-KEY-|:!?(\$(1|2[abxy]|5|6|y|gy|apr1|argon2id?)\$|\{S?SHA\})'
      grep -aqE -e "$secrets" "$file" && refuse 'it holds a private key or password hashes'
      [[ -s $file ]] || { echo '[The file is empty.]'; exit; }
      (($(head -c 1024 "$file" | tr -dc '\0' | wc -c) == 0)) || refuse 'it is not text'

      total=$(grep -ac '' "$file")
      first={{#if line}}{{line}}{{else}}1{{/if}}
      {{#unless line}}[[ $path == /var/log/* || $path == *.log ]] && first=$((total > 15 ? total - 14 : 1)){{/unless}}
      ((first <= total)) || refuse "it has only $total lines"
      sed -n "$first,+199p; $((first + 199))q" "$file" | cut -c 1-2000 |
        sed -E "s/((password|passwd|secret|token|psk|(api|private|secret|access|preshared)[_-]?key)[\"']?\s*[:=]\s*)(\"[^\"]*\"|'[^']*'|[^ ,;]+)/\1[hidden]/Ig
          s#(://[^/:@ ]*:)[^/@ ]+@#\1[hidden]@#g" |
        awk -v first="$first" -v total="$total" '
          bytes < 3000 { last = first + NR - 1; line = last "\t" substr($0, 1, 400) (length($0) > 400 ? "[...]" : ""); print line; bytes += length(line) + 1 }
          END { if (first > 1 || last < total) print "[Lines " first " to " last " of " total "." (last < total ? " For more, call again with line " last + 1 "." : "") "]" }'
