tools:
  - name: SearchJournal
    description: Search what the whole machine, one unit or the kernel logged. Shows the newest matches.
    mask: true
    readOnly: true
    parameters:
      - { name: text, description: A regular expression., required: false, allowLeadingDash: true }
      - { name: unit, description: The service whose log to read., type: unit, required: false, allowLeadingDash: true }
      - { name: priority, description: This or worse., enum: [err, warning], required: false }
      - { name: kernel, description: Leave out all services., type: boolean, required: false }
      - { name: since, description: Such as "1 hour ago"., required: false, allowLeadingDash: true }
      - { name: lines, type: integer, default: 20, min: 1, max: 200 }
    source:
      - pack:troubleshoot/common.sh
      - pack:troubleshoot/logs/mask-journal.awk
      - pack:troubleshoot/logs/fold-entries.awk
      - pack:troubleshoot/logs/search-journal.sh
    command: >-
      search_journal {{lines}} "{{text}}" "{{since}}" {{#if unit}}--unit={{unit}}{{/if}}
      {{#if priority}}--priority={{priority}}{{/if}} {{#if kernel}}_TRANSPORT=kernel{{/if}}

  - name: ReadSystemFile
    description: Read a page of a config file or script, or the end of a log. Keys and private files are refused.
    mask: true
    readOnly: true
    parameters:
      - { name: path, type: file, under: &readable [/etc, /var/log, /usr/local/etc, /usr/local/bin, /usr/local/sbin] }
      - { name: line, description: Where to start., type: integer, required: false, min: 1 }
    source:
      - pack:mask.sh
      - pack:troubleshoot/common.sh
      - pack:troubleshoot/logs/open-file.sh
      - pack:troubleshoot/logs/file-page.awk
      - pack:troubleshoot/logs/read-system-file.sh
    command: read_system_file {{path}} {{line}}

  - name: SearchFiles
    description: Find the config files or logs that say a text.
    mask: true
    readOnly: true
    timeoutSeconds: 45
    parameters:
      - { name: path, type: path, under: *readable }
      - { name: text, maxLength: 200, allowLeadingDash: true }
    source:
      - pack:mask.sh
      - pack:troubleshoot/common.sh
      - pack:troubleshoot/logs/open-file.sh
      - pack:troubleshoot/logs/search-files.sh
    command: search_files {{path}} {{text}}
