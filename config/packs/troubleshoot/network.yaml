# Under a profile, FirewallRules needs CAP_NET_ADMIN, and ProbePort needs the network.
tools:
  - name: FirewallRules
    description: Show the firewall's rules in force, or those that bear on a port.
    mask: true
    readOnly: true
    parameters:
      - { name: port, type: integer, required: false, min: 1, max: 65535 }
    source:
      - pack:mask.sh
      - pack:troubleshoot/common.sh
      - pack:troubleshoot/network/firewall.awk
      - pack:troubleshoot/network/firewall-rules.sh
    command: firewall_rules {{port}}

  - name: ProbePort
    description: Connect to a TCP port of this machine, and show what it answers to HTTP.
    mask: true
    readOnly: true
    timeoutSeconds: 45
    parameters:
      - { name: port, type: integer, min: 1, max: 65535 }
    source:
      - pack:mask.sh
      - pack:troubleshoot/common.sh
      - pack:troubleshoot/hints.sh
      - pack:troubleshoot/processes/listeners.awk
      - pack:troubleshoot/network/answer.awk
      - pack:troubleshoot/network/probe-port.sh
    command: probe_port {{port}}
