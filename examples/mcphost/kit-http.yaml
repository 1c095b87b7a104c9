# Kit, which succeeds mcphost, with Ollama. It reaches a sysgate that is already running. Run it from this folder:
#   SYSGATE_TOKEN=... kit --config kit-http.yaml
mcpServers:
  sysgate:
    type: remote
    url: "${env://SYSGATE_URL:-http://localhost:8080/mcp}"
    # Leave this out if the server has no "auth".
    headers: ["Authorization: Bearer ${env://SYSGATE_TOKEN}"]
    # Otherwise Kit looks for an OAuth server, and starts with no tools.
    noOAuth: true
    # Otherwise Kit makes a task of every call and waits for it, and the model never sees a request for approval.
    tasksMode: never

# Kit's own tools include a shell, which would go round sysgate. They and these extras also fill the context.
no-core-tools: true
no-skills: true
no-agents: true
no-extensions: true

model: "${env://KIT_MODEL:-ollama/qwen3:8b}"
system-prompt: systemprompt.txt
max-steps: 40
temperature: 0.2
