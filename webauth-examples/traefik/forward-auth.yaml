# Traefik has oauth2-proxy (see ../oauth2-proxy/) check each bearer token, and log browsers in to the console.
# For Traefik's file provider, with an entry point named websecure.
http:
  routers:
    sysgate:
      rule: Host(`ops.example.com`) && PathPrefix(`/gw/`)
      entryPoints: [websecure]
      middlewares: [sysgate-clear, sysgate-auth, sysgate-drop-token, sysgate-prefix]
      service: sysgate
      tls: {}
    # A browser is sent to log in, where an MCP client gets a 401.
    sysgate-console:
      rule: Host(`ops.example.com`) && PathPrefix(`/gw/console/`)
      entryPoints: [websecure]
      middlewares: [sysgate-clear, sysgate-login, sysgate-drop-token, sysgate-prefix]
      service: sysgate
      tls: {}
    oauth2-proxy:
      rule: Host(`ops.example.com`) && PathPrefix(`/gw/console/oauth2/`)
      entryPoints: [websecure]
      service: oauth2-proxy
      tls: {}
  middlewares:
    # sysgate believes both headers, so neither may come from the client.
    sysgate-clear:
      headers:
        customRequestHeaders: { X-Remote-User: "", X-Remote-Groups: "" }
    sysgate-auth:
      forwardAuth:
        address: http://oauth2-proxy:4180/gw/console/oauth2/auth
        authResponseHeaders: [X-Remote-User, X-Remote-Groups]
    sysgate-login:
      forwardAuth:
        address: http://oauth2-proxy:4180/
        authResponseHeaders: [X-Remote-User, X-Remote-Groups]
    sysgate-drop-token:
      headers:
        customRequestHeaders: { Authorization: "" }
    sysgate-prefix:
      stripPrefix:
        prefixes: [/gw]
  services:
    sysgate:
      loadBalancer:
        servers: [{ url: "http://sysgate:8080" }]
    oauth2-proxy:
      loadBalancer:
        servers: [{ url: "http://oauth2-proxy:4180" }]
tls:
  certificates:
    - { certFile: /etc/ssl/sysgate/cert.pem, keyFile: /etc/ssl/sysgate/key.pem }
