# Installed in conf.d/, beside the packaged tools.
tools:
  - name: Probe
    description: Run a script in the service's sandbox.
    command: bash -c {{script}}
    parameters: [{ name: script, allowCode: true }]
  - name: Job
    description: Write before and after the test makes a file, in a /tmp that must last.
    async: true
    concurrency: 10
    timeoutSeconds: 300
    command: |
      echo kept > /tmp/{{name}}.txt
      echo before
      until [[ -e /run/{{name}}.go ]]; do sleep 0.05; done
      cat /tmp/{{name}}.txt "$(mktemp)"
      echo after
      exit 7
    parameters: [{ name: name, type: word }]
  - name: Overrun
    description: Run past the deadline.
    async: true
    timeoutSeconds: 10
    command: echo started; sleep 301
  - name: Stubborn
    description: Ignore SIGTERM.
    async: true
    timeoutSeconds: 300
    command: trap '' TERM; echo started; sleep 302
  - name: Guarded
    description: Need approval.
    confirm: true
    command: echo "ran for $SYSGATE_CALLER"
