# Mails each waiting call through an SMTP server. Needs curl.
# Include this file, set "approvals: { notify: NotifyMail }", and change the three values under "env".
# For a server that wants a password, use an smtps:// address and add --netrc-file FILE.
spec:
  tools:
    - name: NotifyMail
      description: Tell the approvers that a call waits. The gateway calls this by itself.
      command: |
        {
          printf 'From: %s\nTo: %s\nDate: %s\n' "$MAIL_FROM" "$MAIL_TO" "$(date -R)"
          printf 'Subject: Approve %s?\nMIME-Version: 1.0\n' {{tool}}
          printf 'Content-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: base64\n\n'
          printf '%s\n\n%s\n' {{summary}} {{url}} | base64
        } | curl -sS --max-time 20 --crlf --mail-from "$MAIL_FROM" --mail-rcpt "$MAIL_TO" --upload-file - "$SMTP_URL"
      parameters:
        - { name: tool, validator: '^[\w.-]+$' }
        - summary
        - url
      env: { SMTP_URL: "smtp://localhost:25", MAIL_FROM: sysgate@example.com, MAIL_TO: on-call@example.com }
      requires: [curl]
