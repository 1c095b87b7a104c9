tools:
  - name: RecentChanges
    description: "Show what changed lately: config files, packages, restarts and reboots."
    mask: true
    readOnly: true
    timeoutSeconds: 45
    parameters:
      - { name: since, default: 1 day ago, maxLength: 60, allowLeadingDash: true }
    source:
      - pack:mask.sh
      - pack:troubleshoot/common.sh
      - pack:troubleshoot/history/changed-files.awk
      - pack:troubleshoot/history/recent-changes.sh
    command: recent_changes {{since}}

  - name: ListSchedules
    description: List timers and cron jobs, with their last run and their faults.
    mask: true
    readOnly: true
    timeoutSeconds: 45
    source:
      - pack:mask.sh
      - pack:troubleshoot/common.sh
      - pack:troubleshoot/hints.sh
      - pack:troubleshoot/logs/open-file.sh
      - pack:troubleshoot/logs/read-hint.sh
      - pack:troubleshoot/history/cron-jobs.awk
      - pack:troubleshoot/history/cron.sh
      - pack:troubleshoot/history/timers.awk
      - pack:troubleshoot/history/list-schedules.sh
    command: list_schedules
