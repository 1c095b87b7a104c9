# Posts each waiting call to a webhook, as JSON. Needs curl and jq.
# Include this file, and set "approvals: { notify: NotifyWebhook }". A webhook's address is a secret, so it comes from
# the gateway's environment, as WEBHOOK_URL.
spec:
  tools:
    - name: NotifyWebhook
      description: Tell the approvers that a call waits. The gateway calls this by itself.
      # Slack and Mattermost show "text". Its markup characters are replaced, so that a value cannot add a link or a mention.
      command: |
        jq -n --arg id {{id}} --arg tool {{tool}} --arg caller {{caller}} --arg summary {{summary}} --arg url {{url}} \
          '{$id, $tool, $caller, $summary, $url, text: ("`" + ($summary | gsub("[`<>&]"; "?")) + "` " + $url)}' |
          curl -fsS --retry 2 --max-time 8 -H 'Content-Type: application/json' --data-binary @- \
            --config <(printf 'url = "%s"' "$WEBHOOK_URL")
      parameters: [id, tool, caller, summary, url]
      envVars: [WEBHOOK_URL]
      requires: [curl, jq]
