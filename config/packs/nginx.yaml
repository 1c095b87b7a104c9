# nginx's config, logs and reload. The two log tools need only the group that owns the logs; the others need root.
tools:
  - name: NginxTest
    description: Check nginx's config, and name the file and line of any error.
    readOnly: true
    command: nginx -t

  - name: NginxSites
    description: Show what nginx serves, file by file, with its ports, names, folders, upstreams and certificates.
    readOnly: true
    # Only these directives are shown, since others, such as proxy_set_header, can hold secrets.
    command: |
      nginx -qT | awk '
        /^# configuration file / { file = substr($0, 22); next }
        {
          sub(/(^|[ \t;])#.*/, ""); gsub(/[;{}]/, "\n")
          for (count = split($0, parts, "\n"); ++at <= count;) {
            text = parts[at]; gsub(/^[ \t]+|[ \t]+$/, "", text); gsub(/[ \t]+/, " ", text)
            if (text !~ /^(server|upstream|listen|server_name|location|root|alias|return|(proxy|fastcgi|uwsgi|grpc)_pass|ssl_certificate)( |$)/) continue
            if (file != "") print file
            file = ""
            print (text ~ /^(server$|upstream )/ ? "  " : "    ") text
          }
          at = 0
        }'

  - name: NginxErrors
    description: Show the newest entries of nginx's error log, with repeats counted.
    readOnly: true
    parameters:
      - { name: log, type: file, under: /var/log/nginx, default: error.log }
      - { name: lines, type: integer, default: 15, min: 1, max: 200 }
    command: |
      tail -n 5000 -- {{log}} | tac | awk -v most={{lines}} '
        { key = $0; sub(/^[^]]*\] [0-9#]+: (\*[0-9]+ )?/, "", key); sub(/, client: .*/, "", key) }
        !count[key]++ && shown < most { keys[++shown] = key; line[shown] = substr($0, 1, 350) }
        END {
          if (!shown) print "The log is empty."
          for (; shown; shown--) print line[shown] (count[keys[shown]] > 1 ? " [" count[keys[shown]] " times]" : "")
        }'

  - name: NginxTraffic
    description: Sum up the newest requests in nginx's access log by status, failing path, path and client.
    readOnly: true
    parameters:
      - { name: log, type: file, under: /var/log/nginx, default: access.log }
      - { name: requests, type: integer, default: 10000, min: 1, max: 1000000 }
    command: |
      tail -n {{requests}} -- {{log}} | awk -F '"' '
        function top(title, counts, most,  key, best, text) {
          for (; most; most--) {
            best = ""
            for (key in counts) if (best == "" || counts[key] > counts[best]) best = key
            if (best == "") break
            text = text "\n  " counts[best] " " best
            delete counts[best]
          }
          if (text) print title text
        }
        $3 !~ /^ [0-9][0-9][0-9] / { other++; next }
        {
          split($1, who, /[][ ]+/); split($2, request, /[ ?]/); status = substr($3, 2, 3); path = substr(request[2], 1, 100)
          if (!total++) first = who[4]
          last = who[4]; statuses[status]++; paths[path]++; clients[who[1]]++
          if (status + 0 >= 400) failing[status " " path]++
        }
        END {
          print total ? total " requests, from " first " to " last : "No requests were found."
          top("Statuses:", statuses, 10); top("Failing:", failing, 5); top("Paths:", paths, 5); top("Clients:", clients, 5)
          if (other) print "Could not see: " other " lines that are not in the combined log format."
        }'

  - name: NginxReload
    description: Check nginx's config and, if it is sound, put it in force without dropping connections.
    destructive: false
    confirm: Reload nginx with its config as it is now?
    command: |
      set -e
      nginx -qt
      if [[ -d /run/systemd/system ]]; then systemctl reload nginx; else nginx -s reload; fi
      echo 'nginx was told to reload. NginxErrors shows whether it met a problem, such as a port in use.'
