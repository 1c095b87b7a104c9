# mcphost with Ollama, starting sysgate itself. Run it from this folder, where the prompt is:
#   mcphost --config mcphost-stdio.yaml
mcpServers:
  sysgate:
    type: local
    command:
      - sysgate
      - --transport=stdio
      - "--config=${env://SYSGATE_CONFIG:-sysgate.yaml}"

# Any Ollama model that can call tools.
model: "${env://MCPHOST_MODEL:-ollama/qwen3:8b}"
system-prompt: systemprompt.txt
# Each wait for a task is a step.
max-steps: 40
