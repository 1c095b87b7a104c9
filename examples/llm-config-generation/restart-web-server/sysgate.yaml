metadata: { name: web-restart }
spec:
  listenAddr: unix:/run/sysgate/mcp.sock
  http: { publicUrl: "https://ops.example.com/gw" }
  auth:
    proxy: { userHeader: X-Remote-User, roles: [oncall] }
  roles:
    oncall:
      tools:
        [
          CheckSite,
          get_service_status,
          get_service_logs,
          service_control,
          TaskStatus,
          ListPendingTasks,
          CancelTask,
          ReadOutput,
        ]
  audit: { file: /var/log/sysgate/audit.jsonl }
  limits: { callsPerMinute: 60, maxOutputBytes: 16384 }
  approvals: { via: [cli] }
  instructions: Check the site and read its logs before you ask for a restart.
  profiles:
    site: { groups: [systemd-journal] } # For the site's logs. The polkit rule names this profile's user, sysgate_site.
    probe: { network: true } # CheckSite connects to the site, at an address that no caller can change.
  builtins:
    systemd:
      profile: site
      units: [site.service]
      tools: [get_service_status, get_service_logs, service_control]
      control: true
      confirm: [service_control]
  tools:
    - name: CheckSite
      description: Request the site's front page, and give the HTTP status and the time taken.
      profile: probe
      command: curl -sS -o /dev/null --max-time 10 -w 'HTTP %{http_code} in %{time_total} s' http://127.0.0.1:3000/
      readOnly: true
