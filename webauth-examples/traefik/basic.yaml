# Traefik checks a password and tells sysgate who is calling.
# For Traefik's file provider, with an entry point named websecure.
http:
  routers:
    sysgate:
      rule: Host(`ops.example.com`) && PathPrefix(`/gw/`)
      entryPoints: [websecure]
      middlewares: [sysgate-clear, sysgate-auth, sysgate-prefix]
      service: sysgate
      tls: {}
  middlewares:
    # sysgate believes both headers, so neither may come from the client.
    sysgate-clear:
      headers:
        customRequestHeaders: { X-Remote-User: "", X-Remote-Groups: "" }
    sysgate-auth:
      basicAuth:
        # Add a user with: htpasswd -B FILE NAME (-c creates the file)
        usersFile: /etc/traefik/sysgate.htpasswd
        headerField: X-Remote-User
        removeHeader: true
    sysgate-prefix:
      stripPrefix:
        prefixes: [/gw]
  services:
    sysgate:
      loadBalancer:
        servers: [{ url: "http://sysgate:8080" }]
tls:
  certificates:
    - { certFile: /etc/ssl/sysgate/cert.pem, keyFile: /etc/ssl/sysgate/key.pem }
