# nginx's config, logs and reload. The two log tools need only the group that owns the logs; the others need root.
tools:
  - name: NginxTest
    description: Check nginx's config, and name the file and line of any error.
    mask: true
    readOnly: true
    command: nginx -t

  - name: NginxSites
    description: Show what nginx serves, file by file, with its ports, names, folders, upstreams and certificates.
    mask: true
    readOnly: true
    source: [pack:nginx/sites.awk]
    command: nginx -qT | awk "$SITES_AWK"

  - name: NginxErrors
    description: Show the newest entries of nginx's error log, with repeats counted.
    mask: true
    readOnly: true
    parameters:
      - { name: log, type: file, under: /var/log/nginx, default: error.log }
      - { name: lines, type: integer, default: 15, min: 1, max: 200 }
    source: [pack:nginx/errors.awk]
    command: tail -n 5000 -- {{log}} | tac | LC_ALL=C awk -v most={{lines}} "$SYSGATE_MASK$ERRORS_AWK"

  - name: NginxTraffic
    description: Sum up the newest requests in nginx's access log by status, failing path, path and client.
    mask: true
    readOnly: true
    parameters:
      - { name: log, type: file, under: /var/log/nginx, default: access.log }
      - { name: requests, type: integer, default: 10000, min: 1, max: 1000000 }
    source: [pack:nginx/traffic.awk]
    command: tail -n {{requests}} -- {{log}} | awk -F '"' "$TRAFFIC_AWK"

  - name: NginxReload
    description: Check nginx's config and, if it is sound, put it in force without dropping connections.
    mask: true
    destructive: false
    confirm: Reload nginx with its config as it is now?
    source: [pack:nginx/reload.sh]
    command: reload_nginx
