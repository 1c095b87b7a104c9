# Each subject has a file of check_* functions. A new one goes under `source` here, and in the list in triage/triage.sh.
tools:
  - name: Triage
    description: Start here when something is wrong or slow. Checks services, disks, load, memory and more. Lists what needs attention, worst first, each with the call to make next.
    mask: true
    readOnly: true
    timeoutSeconds: 45
    source:
      - pack:mask.sh
      - pack:troubleshoot/common.sh
      - pack:troubleshoot/hints.sh
      - pack:troubleshoot/logs/open-file.sh
      - pack:troubleshoot/logs/read-hint.sh
      - pack:troubleshoot/files/holders.sh
      - pack:troubleshoot/network/firewall.awk
      - pack:troubleshoot/history/cron-jobs.awk
      - pack:troubleshoot/history/cron.sh
      - pack:troubleshoot/triage/findings.sh
      - pack:troubleshoot/triage/next-call.sh
      - pack:troubleshoot/triage/last-error.awk
      - pack:troubleshoot/triage/troubled-units.awk
      - pack:troubleshoot/triage/units.sh
      - pack:troubleshoot/triage/logged-errors.awk
      - pack:troubleshoot/triage/logs.sh
      - pack:troubleshoot/triage/mounts.awk
      - pack:troubleshoot/triage/disks.sh
      - pack:troubleshoot/triage/processes.sh
      - pack:troubleshoot/triage/certificates.sh
      - pack:troubleshoot/triage/network.sh
      - pack:troubleshoot/triage/locks.sh
      - pack:troubleshoot/triage/access.sh
      - pack:troubleshoot/triage/upkeep.sh
      - pack:troubleshoot/triage/report.awk
      - pack:troubleshoot/triage/triage.sh
    command: triage
