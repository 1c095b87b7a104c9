# Kit, which succeeds mcphost, with Ollama. It starts sysgate itself. Run it from this folder:
#   kit --config kit.yaml
mcpServers:
  sysgate:
    type: local
    command: [sysgate, --transport=stdio, "--config=${env://SYSGATE_CONFIG:-sysgate.yaml}"]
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
