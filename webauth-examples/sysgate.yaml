# Matches every proxy example here. The proxy says who is calling; the roles say what they may do.
spec:
  # Whoever can open this socket can claim any name, so let only the proxy's account open it.
  listenAddr: unix:/run/sysgate/mcp.sock
  http:
    publicUrl: https://ops.example.com/gw
    # Only for Traefik, which connects over TCP: its address on the private network.
    trustedProxies: [172.30.0.2]
  auth:
    proxy: { userHeader: X-Remote-User, rolesHeader: X-Remote-Groups, roles: [viewer] }
    # For nginx/jwt.conf, enable this line:
    # jwt: { issuer: "https://id.example.com", audience: "https://ops.example.com/gw/mcp", rolesClaim: groups, roles: [viewer] }
  roles:
    viewer: { tools: [whoami, "list_*", "get_*"] }
    admin: { tools: ["*"], resources: ["**"], prompts: ["*"], approve: ["*"], history: all }
  # At https://ops.example.com/gw/console/
  console: true
  # For the console's history, enable this line:
  # audit: { file: /var/log/sysgate/audit.jsonl }
  include: [conf.d/*.yaml]
  tools:
    - name: whoami
      description: Show the name under which the gateway knows you.
      command: printenv SYSGATE_CALLER
      readOnly: true
