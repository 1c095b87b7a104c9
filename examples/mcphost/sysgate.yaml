# sysgate for a model with 4,096 tokens of context, which is Ollama's default. Nothing here changes the machine.
# A small model does better with a short list of tools than with tool search. Each tool costs about 100 tokens.
metadata:
  name: sysgate-small
spec:
  limits:
    maxOutputBytes: 2000 # About 700 tokens. ReadOutput has the rest.
  packs:
    - name: troubleshoot
      tools: [Triage, SearchJournal, ReadSystemFile, SearchFiles, InspectPath, LargestFiles, PortOwner]
  builtins:
    systemd:
      whereAvailable: true
      tools: [list_services, get_service_status, get_unit_file]
    # Each command asks you first. Over HTTP this needs "auth".
    # shell: { confirm: changes }
