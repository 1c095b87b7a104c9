apiVersion: v1
kind: DynamicContextSource
metadata:
  name: transport-test
spec:
  contextItems:
    - name: Greet
      description: Greet someone.
      command: echo "Hello, {{.who}}"
      parameters: ["who"]
    - name: WaitFor
      description: Print until a file exists.
      command: touch "{{.gate}}.waiting"; until [ -e "{{.gate}}" ]; do echo waiting; sleep 0.05; done; echo opened
      parameters: ["gate"]
    - name: Hang
      description: Start a child, note its process ID, and wait for it.
      command: sleep 120 & echo $! > "{{.pidFile}}"; wait
      parameters: [{ name: pidFile, type: path }]
      timeoutSeconds: 120
  resources:
    - uri: simple-mcp://system/motto
      description: A fixed text.
      content: Keep it plain.
