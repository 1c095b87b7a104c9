# mcphost with Ollama, and a sysgate that is already running. Run it from this folder, where the prompt is:
#   SYSGATE_TOKEN=... mcphost --config mcphost.yaml
# The server needs a short tool list, as in sysgate.yaml here.
mcpServers:
  sysgate:
    type: remote
    url: "${env://SYSGATE_URL:-http://localhost:8080/mcp}"
    # Leave this out if the server has no "auth".
    headers: ["Authorization: Bearer ${env://SYSGATE_TOKEN}"]

# Any Ollama model that can call tools.
model: "${env://MCPHOST_MODEL:-ollama/qwen3:8b}"
system-prompt: systemprompt.txt
# Each wait for a task is a step.
max-steps: 40
