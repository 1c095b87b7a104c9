tools:
  - name: PortOwner
    description: Show which process and unit listen on a port, or on every port.
    mask: true
    readOnly: true
    parameters:
      - { name: port, type: integer, required: false, min: 1, max: 65535 }
    source:
      - pack:mask.sh
      - pack:troubleshoot/common.sh
      - pack:troubleshoot/hints.sh
      - pack:troubleshoot/processes/command-line.sh
      - pack:troubleshoot/processes/listeners.awk
      - pack:troubleshoot/processes/port-owner.sh
    command: port_owner {{port}}

  - name: ProcessDetails
    description: Show what a process is, its unit, and the memory, CPU and files that it uses.
    mask: true
    readOnly: true
    parameters:
      - { name: pid, type: integer, min: 1 }
    source:
      - pack:mask.sh
      - pack:troubleshoot/common.sh
      - pack:troubleshoot/processes/command-line.sh
      - pack:troubleshoot/processes/process-details.sh
    command: process_details {{pid}}
