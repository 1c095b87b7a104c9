# sysgate for a model with 4,096 tokens of context, which is Ollama's default. Nothing here changes the machine.
metadata:
  name: sysgate-small
spec:
  deferLoading: true # Two listed tools stand for all the rest.
  limits:
    maxOutputBytes: 2000 # About 700 tokens, so that four results fit. ReadOutput has the rest.
  packs: [troubleshoot]
  builtins:
    systemd: { whereAvailable: true }
    # Each command asks you first. Over HTTP this needs "auth".
    # shell: { confirm: changes }
