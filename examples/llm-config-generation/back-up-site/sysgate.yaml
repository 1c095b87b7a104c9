metadata: { name: site-backup }
spec:
  listenAddr: unix:/run/sysgate/mcp.sock
  http: { publicUrl: "https://ops.example.com/gw" }
  auth:
    proxy: { userHeader: X-Remote-User, roles: [archivist] }
  roles:
    archivist:
      tools: [BackUpSite, ListBackups, TaskStatus, ListPendingTasks, CancelTask, ReadOutput]
  audit: { file: /var/log/sysgate/audit.jsonl }
  limits: { callsPerMinute: 60, maxOutputBytes: 16384 }
  profiles:
    backup:
      write: [/var/backups/site] # BackUpSite writes its archives here.
      hide: ["~"] # The job needs no home folder.
  tools:
    - name: BackUpSite
      description: Archive the site's files. It makes one backup a day and never replaces one.
      profile: backup
      command: |
        umask 077
        cd /var/backups/site
        archive=site-$(date +%F).tar.gz
        if [ -e "$archive" ]; then echo "$archive exists already."; exit; fi
        tar -czf .partial -C /srv site
        mv .partial "$archive"
        echo "Wrote $archive."
      async: true
      timeoutSeconds: 3600
    - name: ListBackups
      description: List the site's backups, with their sizes.
      profile: backup
      command: ls -sh1 /var/backups/site
      readOnly: true
