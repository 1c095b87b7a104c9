# The config of the user unit. Every local user can reach the port, so it takes a token.
metadata:
  name: sysgate-desktop
spec:
  listenAddr: localhost:8080
  auth:
    tokens: [{ name: desktop, tokenFile: token }]
  builtins:
    shell: { confirm: true }
    files: { roots: ["~"], confirm: true }
    systemd: { control: true, confirm: [service_control] }
    dialogs: {}
    sudo: {}
