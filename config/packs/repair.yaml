# Mends common faults. Each tool needs root, and a person's yes to its preview.
# A preview is made again just before the change and must read the same, so it holds no time and no exact size.
x-log: &log { name: path, type: file, under: [/var/log] }

tools:
  - name: RotateLog
    description: Free space by compressing a log into a copy beside it, and emptying the log.
    mask: true
    destructive: false
    timeoutSeconds: 1800
    confirm: Rotate {{path}}?
    lock: logs
    parameters: [*log]
    source: [pack:repair/common.sh, pack:troubleshoot/files/holders.sh, pack:repair/logs.sh]
    preview: preview_log {{path}} 'Its lines are kept in a compressed copy beside it.'
    command: rotate_log {{path}}

  - name: TruncateLog
    description: Empty a log for good. Use it when the disk is too full for RotateLog.
    mask: true
    destructive: true
    confirm: Empty {{path}} for good?
    lock: logs
    parameters: [*log]
    source: [pack:repair/common.sh, pack:troubleshoot/files/holders.sh, pack:repair/logs.sh]
    preview: preview_log {{path}} 'Its lines are lost, and this cannot be undone.'
    command: truncate_log {{path}}

  - name: VacuumJournal
    description: Delete the journal's oldest entries, down to a size.
    mask: true
    destructive: true
    timeoutSeconds: 300
    confirm: Cut the journal down to {{megabytes}} MiB?
    parameters:
      - { name: megabytes, description: How much to keep., type: integer, default: 500, min: 1, max: 1000000 }
    source: [pack:repair/common.sh, pack:repair/journal.sh]
    preview: preview_vacuum {{megabytes}}
    command: vacuum_journal {{megabytes}}

  - name: SignalProcess
    description: Send a signal to one process. TERM asks it to end, KILL forces it, and CONT wakes a stopped one.
    mask: true
    destructive: true
    confirm: Send {{signal}} to PID {{pid}}?
    parameters:
      - { name: pid, type: integer, min: 2 }
      - { name: signal, enum: [TERM, KILL, HUP, INT, CONT, USR1, USR2], default: TERM }
    source: [pack:mask.sh, pack:repair/common.sh, pack:troubleshoot/processes/command-line.sh, pack:repair/signal.sh]
    preview: preview_signal {{pid}} {{signal}}
    command: signal_process {{pid}} {{signal}}

  - name: UnmaskUnit
    description: Let a masked unit be started again. It does not start it.
    mask: true
    destructive: false
    confirm: Unmask {{unit}}?
    lock: systemd
    parameters:
      - { name: unit, type: unit }
      - { name: runtime, description: For a mask in /run., type: boolean, default: false }
    source: [pack:repair/common.sh, pack:repair/units.sh]
    preview: preview_unmask {{unit}} {{#if runtime}}masked-runtime{{else}}masked{{/if}}
    command: systemctl unmask {{#if runtime}}--runtime{{/if}} -- {{unit}} 2>&1
    undo: systemctl mask {{#if runtime}}--runtime{{/if}} -- {{unit}} 2>&1

  - name: ReloadSystemd
    description: Make systemd read its unit files again (daemon-reload). It restarts nothing.
    mask: true
    destructive: false
    idempotent: true
    timeoutSeconds: 120
    confirm: Make systemd read its unit files again?
    lock: systemd
    source: [pack:repair/common.sh, pack:repair/units.sh]
    preview: preview_reload
    command: systemctl daemon-reload && echo 'systemd has read its unit files. A running service keeps its old settings until it is restarted.'

  - name: ClearStaleLock
    description: Remove a lock or PID file that no process holds.
    mask: true
    destructive: true
    confirm: Remove the lock {{path}}?
    parameters:
      - { name: path, type: file, under: [/run, /tmp, /var, /srv, /opt] }
    source: [pack:repair/common.sh, pack:troubleshoot/files/holders.sh, pack:repair/stale-lock.sh]
    preview: describe_stale_lock {{path}}
    saves: ["{{path}}"]
    command: clear_stale_lock {{path}}

  - name: FinishPackageRun
    description: Finish an interrupted run of apt or dpkg. Config files that were edited are kept.
    mask: true
    destructive: true
    timeoutSeconds: 3600
    confirm: Finish the interrupted package run? Services may be restarted.
    lock: packages
    env: { DEBIAN_FRONTEND: noninteractive, NEEDRESTART_MODE: l }
    source: [pack:repair/common.sh, pack:troubleshoot/files/holders.sh, pack:repair/package-run.sh]
    preview: preview_package_run
    command: finish_package_run
