tools:
  - name: LargestFiles
    description: "Show what fills the disk space of a file system or folder: the largest files and folders, and deleted files still held open."
    readOnly: true
    timeoutSeconds: 45
    parameters:
      - { name: path, type: directory }
    command: |
      set +e
      export LC_ALL=C
      find / -maxdepth 0 -printf '' 2>/dev/null || { echo "This tool needs GNU's find and coreutils, and this machine has others, such as busybox's."; exit 1; }
      path=$(realpath -- {{path}}) || exit
      df -Pk -- "$path" | awk 'NR == 2 { printf "%s is %s full, with %.0f MiB free.", $6, $5, $4 / 1024 }'
      df -Pi -- "$path" | awk 'NR == 2 { print " Inodes used: " $5 "." }'

      # One pass, with a deadline. Each line is the size in KiB, the type, the time of change and the path; find's
      # complaints come in between.
      { timeout 25 find "$path" -xdev -printf '%k\t%y\t%TF %TH:%TM\t%p\0' 2> >(tr '\n' '\0'); (($? == 124)) && printf 'late\0'; } |
        tr '\n\0' '?\n' | awk -F '\t' -v depth="$(tr -dc / <<<"${path%/}" | wc -c)" '
          function keep(list, size, text, most,  at) {
            if (size <= sizes[list, most] + 0) return
            for (at = most; at > 1 && size > sizes[list, at - 1] + 0; at--) {
              sizes[list, at] = sizes[list, at - 1]; texts[list, at] = texts[list, at - 1]
            }
            sizes[list, at] = size; texts[list, at] = text
          }
          function human(kib) { return kib >= 1048576 ? sprintf("%.1fG", kib / 1048576) : kib >= 1024 ? sprintf("%.0fM", kib / 1024) : kib "K" }
          function show(list, title,  at) {
            for (at = 1; texts[list, at] != ""; at++) print (at == 1 ? title "\n" : "") "  " substr(texts[list, at], 1, 200)
          }
          $0 == "late" { late = 1; next }
          NF < 4 { closed += /Permission denied/; next }
          $2 == "f" { keep("files", $1 + 0, human($1) " " $4 " (changed " $3 ")", 8) }
          {
            parent = $4; sub(/\/[^\/]*$/, "", parent); entries[parent]++
            if (split(parent, names, "/") < depth + 2) next
            top = ""; for (i = 2; i <= depth + 2; i++) top = top "/" names[i]
            below[top] += $1
          }
          END {
            for (folder in below) keep("folders", below[folder], human(below[folder]) " " folder, 5)
            for (folder in entries) if (entries[folder] >= 100) keep("crowded", entries[folder], entries[folder] " in " folder, 2)
            show("files", "Largest files:"); show("folders", "Largest folders:"); show("crowded", "Most entries:")
            if (closed) print "Could not see: " closed " folders that are closed to this user."
            if (late) print "Could not see: all of it within 25 s. Call again with one of the folders."
          }'

      device=$(stat -c %d -- "$path")
      timeout 10 find /proc/[0-9]*/fd -lname '* (deleted)' -exec stat -Lc '%b %d %i %n' {} + 2>/dev/null |
        awk -v device="$device" '$2 == device && $1 >= 2048 && !seen[$3]++ { printf "%.0f %s\n", $1 / 2048, $4 }' | sort -rn | head -n 3 |
        while read -r size link; do
          echo "Deleted, but still held open: ${size}M $(readlink "$link" | tr -d '[:cntrl:]'), by $(cat "${link%/fd/*}/comm") (PID $(cut -d / -f 3 <<<"$link"))"
        done
      readlink /proc/1/fd/0 >/dev/null 2>&1 || echo "Could not see: deleted files that other users' processes hold (they need root)."

  - name: InspectPath
    description: Show the owner and mode of each part of a path. Use it for "permission denied" or a missing file.
    readOnly: true
    parameters:
      - { name: path, description: An absolute path., allowLeadingDash: true }
    command: |
      set +e
      export LC_ALL=C
      find / -maxdepth 0 -printf '' 2>/dev/null || { echo "This tool needs GNU's find and coreutils, and this machine has others, such as busybox's."; exit 1; }
      path={{path}}
      [[ $path == /* && ${#path} -le 4096 ]] || { echo 'Give an absolute path of at most 4096 bytes, such as /var/lib/app.'; exit 1; }
      walk() {
        local rest=${1#/} here=/
        while :; do
          if [[ ! -e $here && ! -L $here ]]; then
            if [[ ! -d ${here%/*}/ || -x ${here%/*}/ ]]; then printf '%q does not exist.\n' "$here"
            else printf 'Could not see: inside %q, which is closed to the user %s.\n' "${here%/*}" "$(id -un)"; fi
            return
          fi
          stat -c '%A %a %U:%G %N' -- "$here"
          [[ -L $here ]] || deepest=$here
          [[ $(ls -ld -- "$here") == ??????????+* ]] && echo "  ACL: $(getfacl -cp -- "$here" 2>/dev/null | paste -sd ' ' || echo 'present, but getfacl is not installed')"
          [[ $(lsattr -d -- "$here" 2>/dev/null | cut -d ' ' -f 1) == *[ia]* ]] && echo '  immutable or append-only (chattr)'
          [[ $rest ]] || return
          here=${here%/}/${rest%%/*}
          [[ $rest == */* ]] && rest=${rest#*/} || rest=
        done
      }
      walk "$path"
      real=$(realpath -m -- "$path")
      if [[ $real != "$(realpath -ms -- "$path")" ]]; then
        echo 'Its links lead to:'
        walk "$real"
      fi
      # PID 1's mounts are the machine's; a sandbox may have made this process's own read-only.
      findmnt --task 1 --noheadings --output TARGET,FSTYPE,VFS-OPTIONS --target "$deepest" 2>/dev/null | tail -n 1 | tr -s ' ' | sed 's/^/Mount: /'
      [[ -e /sys/fs/selinux/enforce ]] && echo "SELinux: $(stat -c %C -- "$deepest")"
      exit 0

  - name: CertificateExpiry
    description: Show the subjects and end dates of the certificates in a file or folder, soonest first.
    readOnly: true
    timeoutSeconds: 45
    parameters:
      - { name: path, description: An absolute path., allowLeadingDash: true }
    command: |
      set +e
      export LC_ALL=C
      find / -maxdepth 0 -printf '' 2>/dev/null || { echo "This tool needs GNU's find and coreutils, and this machine has others, such as busybox's."; exit 1; }
      command -v openssl >/dev/null || { echo 'Certificates cannot be read, because openssl is not installed.'; exit 1; }
      path=$(realpath -s -- {{path}}) || exit
      [[ -e $path ]] || { printf '%q does not exist, or its folder is closed to the user %s.\n' "$path" "$(id -un)"; exit 1; }
      # Each line is an end date and its text. A file may hold a chain, and any certificate of it can end first.
      describe() {
        local number facts end
        [[ -r $1 ]] || { echo closed; return; }
        for number in 1 2 3 4; do
          facts=$(awk -v wanted="$number" '/-----BEGIN CERT/ { at++ } at == wanted' <"$1" | grep . | openssl x509 -noout -enddate -subject 2>/dev/null) ||
            { [[ $number == 1 ]] && facts=$(openssl x509 -inform DER -noout -enddate -subject 2>/dev/null <"$1"); } || break
          end=$(sed -n 's/^notAfter=//p' <<<"$facts" | date -uf - '+%s %F %H:%M UTC')
          printf '%s\t%q: %s\n' "$end" "$1" "$(sed -n 's/^subject= *//p' <<<"$facts" | cut -c 1-100)"
        done
      }
      {
        if [[ -f $path ]]; then
          describe "$path"
        else
          # The links in the system's store, and its bundles, are other people's authorities.
          timeout 10 find -H "$path" -maxdepth 6 \( -path '/etc/ssl/certs/*' -type l -o -name ca-trust -o -name 'ca-certificates*' \) -prune \
            -o \( -name '*.pem' -o -name '*.crt' -o -name '*.cer' -o -name '*.cert' -o -name '*.der' \) -xtype f -size -1024k -print0 2> >(tr '\n' '\0') |
            while IFS= read -rd '' file; do
              # Whatever is not a path is one of find's complaints.
              [[ $file == /* ]] || { [[ $file == *'Permission denied' ]] && echo closed; continue; }
              ((SECONDS < 30)) || { echo late; break; }
              describe "$file"
            done
        fi
        exit 0
      } | sort -n | awk -F '\t' -v now="$(date +%s)" '
        $0 == "closed" { closed++; next }
        $0 == "late" { late = 1; next }
        ++found <= 15 {
          left = $1 - now; sub(/^[^ ]+ /, "", $1)
          print (left < 0 ? "ENDED " $1 : "Ends " $1 ", in " int(left / 86400 + 0.5) " days") ": " $2
        }
        END {
          if (!found) print "No certificate was found."
          if (found > 15) print found - 15 " more end later."
          if (closed) print "Could not see: " closed " files or folders that are closed to this user."
          if (late) print "Could not see: all of it within 30 s. Call again with a smaller folder."
        }'
