# Pushes each waiting call to a phone through ntfy. A tap opens it in the console. Needs curl.
# Include this file, and set "approvals: { notify: NotifyNtfy }". Whoever knows a topic can read it, so its address
# comes from the gateway's environment, as NTFY_URL: for example, https://ntfy.example.com/approvals.
spec:
  tools:
    - name: NotifyNtfy
      description: Tell the approvers that a call waits. The gateway calls this by itself.
      command: |
        curl -fsS --retry 2 --max-time 8 --data-binary @- --config <(printf 'url = "%s"' "$NTFY_URL") \
          -H "Title: Approve {{tool}}?" -H "Click: {{url}}" -H "Priority: high"
      stdin: "{{summary}}"
      parameters:
        - { name: tool, validator: '^[\w.-]+$' }
        - { name: url, validator: "^[!-~]*$" }
        - summary
      envVars: [NTFY_URL]
      requires: [curl]
