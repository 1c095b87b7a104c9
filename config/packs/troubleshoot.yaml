# Tools that find out why a server is unwell. None of them changes it.
# They need bash and the base programs, and say what they could not see.
include:
  - troubleshoot/triage.yaml
  - troubleshoot/logs.yaml
  - troubleshoot/files.yaml
  - troubleshoot/processes.yaml
  - troubleshoot/network.yaml
  - troubleshoot/history.yaml
