metadata: { name: web-logs }
spec:
  listenAddr: unix:/run/sysgate/mcp.sock
  http: { publicUrl: "https://ops.example.com/gw" }
  auth:
    proxy: { userHeader: X-Remote-User, roles: [support] }
  roles:
    support:
      tools: [RecentRequests, SearchLog, TaskStatus, ListPendingTasks, CancelTask, ReadOutput]
  audit: { file: /var/log/sysgate/audit.jsonl }
  limits: { callsPerMinute: 60, maxOutputBytes: 16384 }
  profiles:
    logs:
      user: www-data # Debian gives nginx's logs to this user. The group adm could read most other logs too.
      hide: [/var/www, /home]
  tools:
    - name: RecentRequests
      description: Show the newest requests to the web server.
      profile: logs
      command: tail -n {{count}} /var/log/nginx/access.log
      parameters:
        - { name: count, description: How many., type: integer, default: 20, min: 1, max: 200 }
      readOnly: true
    - name: SearchLog
      description: Show the newest 100 lines of a web server log that hold some text, such as a path or an address.
      profile: logs
      command: grep -F -e {{text}} -- /var/log/nginx/{{log}}.log | tail -n 100
      parameters:
        - { name: text, description: What to look for., maxLength: 200, allowLeadingDash: true }
        - { name: log, description: Which log., enum: [access, error], default: access }
      ignoreExitCodes: [1]
      readOnly: true
