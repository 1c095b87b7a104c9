# Added to the installed config, beside the example in docs/profiles.md.
profiles:
  firewall: { capabilities: [CAP_NET_ADMIN] }
  admin: { user: root, write: [/] }
  jail:
    write: [/srv/private/out, '/srv/a: "%n"/out']
    hide: [/srv/private, "~", '/srv/a: "%n"']
    memoryMax: 64M
    maxProcesses: 8
# Each profile gets one of these.
probe:
  command: bash -c {{script}}
  parameters: [{ name: script, allowCode: true }]
tools:
  - name: Echo
    profile: probe
    command: printf '%s %s %s %s' {{text}} {{key}} "$SYSGATE_CALLER" "$REGION"
    parameters: [text, { name: key, secret: true }]
    envVars: [REGION]
  - name: Guarded
    profile: database
    confirm: true
    command: id -un
  - name: Overrun
    profile: probe
    timeoutSeconds: 2
    command: echo started; sleep 301
  - name: Stubborn
    profile: probe
    async: true
    timeoutSeconds: 300
    command: trap '' TERM; echo started; sleep 302
  - name: Job
    profile: database
    async: true
    timeoutSeconds: 300
    command: |
      echo before
      until [[ -e /run/{{name}}.go ]]; do sleep 0.05; done
      echo after
      exit 7
    parameters: [{ name: name, type: word }]
resources:
  - uri: test://user/{flag}
    profile: database
    command: id {{flag}}
    parameters: [{ name: flag, enum: [-un], allowLeadingDash: true }]
  - uri: test://logs
    profile: logs
    directory: /var/log/nginx
builtins:
  shell: { profile: jail }
  files: { profile: jail, roots: [/srv] }
