# A sysgate config. Check it with `sysgate check`, try a tool with
# `sysgate tool DiskUsage --config sysgate.yaml`, and serve it with `sysgate`.
# Paths are relative to this file. docs/configuration.md lists every key.
metadata:
  name: my-machine

spec:
  listenAddr: localhost:8080 # With no "auth", only you and root can call the tools.
  # packs: [troubleshoot] # Ready-made tools; docs/packs.md lists them.
  # include: [conf.d/*.yaml] # More tools, resources and prompts.

  # Tools are commands that a model may call. It picks one by its description.
  tools:
    - name: DiskUsage
      description: Show used and free space on the root file system.
      command: df -h /
      readOnly: true

    # {{name}} stands for a parameter. Its value reaches the program as one argument, never as shell text.
    - name: SearchLog
      description: Find lines in a file under /var/log.
      # Below "|" a command needs no YAML quoting, and may have several lines.
      command: |
        grep -n -F {{#if ignoreCase}}-i{{/if}} -m {{limit}} -e {{text}} -- {{file}}
      parameters:
        - name: text
          description: The text to look for.
          allowLeadingDash: true # Safe after -e.
        - name: file
          description: The full path of the log file.
          type: file
          under: /var/log
        - { name: limit, description: The most lines to show., type: integer, default: 50, min: 1, max: 500 }
        - { name: ignoreCase, type: boolean, default: false }
      ignoreExitCodes: [1] # grep found nothing.
      timeoutSeconds: 10
      readOnly: true

    # A script stops at its first failed command, and the result names that line.
    # - name: UpdateSite
    #   description: Fetch the newest version of the site, and build it.
    #   command: |
    #     cd /srv/site
    #     git pull --ff-only
    #     make

    # A command gets a standard PATH and a locale, but no HOME. Name the variables that it needs.
    # - name: GitSettings
    #   description: Show my global git settings.
    #   command: git config --global --list
    #   envVars: [HOME]

  # Resources are data that a client may read: fixed text, a file, a folder, or a command's output.
  resources:
    - uri: sysgate://system/kernel
      description: The running kernel.
      command: uname -srm

  # Prompts are messages that a user may pick in the client.
  prompts:
    - name: find-errors
      description: Look for errors in a log file.
      parameters: [file]
      template: Search {{file}} for errors, and explain the most likely cause.
