# basic.yaml as Docker labels. Merge this into a Compose file that defines these services:
#   docker compose -f compose.yaml -f basic.compose.yaml up
# Labels cannot carry a certificate: give Traefik one in a file, or a resolver.
services:
  traefik:
    networks:
      default: {}
      # The address in sysgate's trustedProxies
      sysgate: { ipv4_address: 172.30.0.2 }
  sysgate:
    networks: [sysgate]
    environment:
      SYSGATE_LISTEN_ADDR: ":8080"
    labels:
      traefik.enable: "true"
      traefik.http.routers.sysgate.rule: Host(`ops.example.com`) && PathPrefix(`/gw/`)
      traefik.http.routers.sysgate.entrypoints: websecure
      traefik.http.routers.sysgate.middlewares: sysgate-clear,sysgate-auth,sysgate-prefix
      traefik.http.routers.sysgate.service: sysgate
      traefik.http.routers.sysgate.tls: "true"
      traefik.http.middlewares.sysgate-clear.headers.customrequestheaders.X-Remote-User: ""
      traefik.http.middlewares.sysgate-clear.headers.customrequestheaders.X-Remote-Groups: ""
      traefik.http.middlewares.sysgate-auth.basicauth.usersfile: /etc/traefik/sysgate.htpasswd
      traefik.http.middlewares.sysgate-auth.basicauth.headerfield: X-Remote-User
      traefik.http.middlewares.sysgate-auth.basicauth.removeheader: "true"
      traefik.http.middlewares.sysgate-prefix.stripprefix.prefixes: /gw
      traefik.http.services.sysgate.loadbalancer.server.port: "8080"
networks:
  sysgate:
    ipam:
      # Other containers draw from ip_range, so none can take Traefik's address.
      config: [{ subnet: 172.30.0.0/24, ip_range: 172.30.0.128/25 }]
