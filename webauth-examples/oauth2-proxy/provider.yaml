# oauth2-proxy's structured ("alpha") format, the only one in which the identity headers can be named.
server:
  # In a container, use 0.0.0.0 and publish no port.
  bindAddress: 127.0.0.1:4180
providers:
  - id: sysgate
    provider: oidc
    # The client that you register for the console's login.
    clientID: sysgate-console
    clientSecretFile: /etc/oauth2-proxy/sysgate.secret
    scope: openid email
    code_challenge_method: S256
    oidcConfig:
      issuerURL: https://id.example.com
      audienceClaims: [aud]
      # What an MCP client's token names.
      extraAudiences: [https://ops.example.com/gw/mcp]
      emailClaim: email
      groupsClaim: groups
# Caddy and Traefik ask "/" about a browser: it answers 202, or with a redirect to the login.
upstreamConfig:
  upstreams: [{ id: signed-in, path: /, static: true, staticCode: 202 }]
injectResponseHeaders:
  - name: X-Remote-User
    values: [{ claimSource: { claim: user } }]
  - name: X-Remote-Groups
    values: [{ claimSource: { claim: groups } }]
