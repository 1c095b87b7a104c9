# The config of the sysgate service. After a change, run "systemctl reload sysgate".
# After a change to "profiles", run "sysgate install".
metadata:
  name: sysgate
spec:
  listenAddr: unix:/run/sysgate/mcp.sock
  stateDir: /var/lib/sysgate
  include: [conf.d/*.yaml]
  http:
    publicUrl: https://ops.example.com/gw
  auth:
    proxy: { userHeader: X-Remote-User, roles: [operator] }
  roles:
    # This admits every tool. Narrow it before you add one that changes the machine.
    operator: { tools: ["*"], resources: ["*"], prompts: ["*"] }
  audit:
    file: /var/log/sysgate/audit.jsonl

  # A tool with no profile runs as a user of its own, with no network, and can write only to /tmp.
  profiles:
    # Reads every file and process, and changes none. Give it only to tools that keep secrets to themselves.
    inspect:
      groups: [systemd-journal, adm]
      capabilities: [CAP_DAC_READ_SEARCH, CAP_SYS_PTRACE]
    # The kernel shows the firewall's rules only to those who could change them.
    netfilter: { capabilities: [CAP_NET_ADMIN] }
    probe: { network: true }
    # admin: { user: root, network: true, write: ["/"] }
    # database: { user: postgres, write: [/var/backups/pg] }

  packs:
    - { name: troubleshoot, tools: [FirewallRules], profile: netfilter }
    - { name: troubleshoot, tools: [ProbePort], profile: probe }
    - { name: troubleshoot, profile: inspect }
    # - { name: repair, profile: admin }
