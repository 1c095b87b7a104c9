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

  builtins:
    systemd: { whereAvailable: true }
    # To let a model edit these files, uncomment "files" and the profile "admin", and run "sysgate install".
    # A person approves each diff, and an edit that fails a step is put back. Keep only the roots that you need.
    # files:
    #   profile: admin
    #   confirm: changes
    #   roots:
    #     - path: /etc/nginx
    #       check: nginx -t -q
    #       apply: systemctl reload nginx
    #       verify: curl -fsS -o /dev/null http://127.0.0.1/
    #       verifySeconds: 10
    #     - path: /etc/ssh
    #       check: sshd -t
    #       apply: systemctl reload ssh.service || systemctl reload sshd.service
    #       verify: systemctl is-active ssh.service sshd.service
    #     - path: /etc/systemd/system
    #       check: |
    #         unit=${SYSGATE_FILE%.d/*}
    #         if [ -e "$SYSGATE_FILE" ]; then systemd-analyze verify --man=no --recursive-errors=no -- "${unit##*/}"; fi
    #       apply: systemctl daemon-reload
    #     - path: /etc/nftables.conf
    #       check: nft -c -f /etc/nftables.conf
    #       apply: nft -f /etc/nftables.conf
