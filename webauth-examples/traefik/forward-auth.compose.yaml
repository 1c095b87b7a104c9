# forward-auth.yaml as Docker labels. Merge this into a Compose file that defines these services:
#   docker compose -f compose.yaml -f forward-auth.compose.yaml up
# Labels cannot carry a certificate: give Traefik one in a file, or a resolver.
services:
  traefik:
    networks:
      default: {}
      # The address in sysgate's trustedProxies
      sysgate: { ipv4_address: 172.30.0.2 }
  oauth2-proxy:
    networks: [sysgate]
    labels:
      traefik.enable: "true"
      traefik.http.routers.oauth2-proxy.rule: Host(`ops.example.com`) && PathPrefix(`/gw/console/oauth2/`)
      traefik.http.routers.oauth2-proxy.entrypoints: websecure
      traefik.http.routers.oauth2-proxy.service: oauth2-proxy
      traefik.http.routers.oauth2-proxy.tls: "true"
      traefik.http.services.oauth2-proxy.loadbalancer.server.port: "4180"
  sysgate:
    networks: [sysgate]
    environment:
      SYSGATE_LISTEN_ADDR: ":8080"
    labels:
      traefik.enable: "true"
      traefik.http.routers.sysgate.rule: Host(`ops.example.com`) && PathPrefix(`/gw/`)
      traefik.http.routers.sysgate.entrypoints: websecure
      traefik.http.routers.sysgate.middlewares: sysgate-clear,sysgate-auth,sysgate-drop-token,sysgate-prefix
      traefik.http.routers.sysgate.service: sysgate
      traefik.http.routers.sysgate.tls: "true"
      traefik.http.routers.sysgate-console.rule: Host(`ops.example.com`) && PathPrefix(`/gw/console/`)
      traefik.http.routers.sysgate-console.entrypoints: websecure
      traefik.http.routers.sysgate-console.middlewares: sysgate-clear,sysgate-login,sysgate-drop-token,sysgate-prefix
      traefik.http.routers.sysgate-console.service: sysgate
      traefik.http.routers.sysgate-console.tls: "true"
      traefik.http.middlewares.sysgate-clear.headers.customrequestheaders.X-Remote-User: ""
      traefik.http.middlewares.sysgate-clear.headers.customrequestheaders.X-Remote-Groups: ""
      traefik.http.middlewares.sysgate-auth.forwardauth.address: http://oauth2-proxy:4180/gw/console/oauth2/auth
      traefik.http.middlewares.sysgate-auth.forwardauth.authresponseheaders: X-Remote-User,X-Remote-Groups
      traefik.http.middlewares.sysgate-login.forwardauth.address: http://oauth2-proxy:4180/
      traefik.http.middlewares.sysgate-login.forwardauth.authresponseheaders: X-Remote-User,X-Remote-Groups
      traefik.http.middlewares.sysgate-drop-token.headers.customrequestheaders.Authorization: ""
      traefik.http.middlewares.sysgate-prefix.stripprefix.prefixes: /gw
      traefik.http.services.sysgate.loadbalancer.server.port: "8080"
networks:
  sysgate:
    ipam:
      # Other containers draw from ip_range, so none can take Traefik's address.
      config: [{ subnet: 172.30.0.0/24, ip_range: 172.30.0.128/25 }]
