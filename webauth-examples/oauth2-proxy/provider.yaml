# oauth2-proxy's structured ("alpha") format, the only one in which the identity headers can be named.
server:
  # In a container, use 0.0.0.0 and publish no port.
  bindAddress: 127.0.0.1:4180
providers:
  - id: sysgate
    provider: oidc
    # No browser logs in here, so the client ID is only the audience that a token must name.
    clientID: https://ops.example.com/gw/mcp
    clientSecret: unused
    oidcConfig:
      issuerURL: https://id.example.com
      audienceClaims: [aud]
      emailClaim: email
      groupsClaim: groups
injectResponseHeaders:
  - name: X-Remote-User
    values: [{ claimSource: { claim: user } }]
  - name: X-Remote-Groups
    values: [{ claimSource: { claim: groups } }]
