REQUEST=$'GET / HTTP/1.0\r\nHost: localhost\r\nUser-Agent: sysgate\r\n\r\n'

# ask ADDRESS PORT: prints "connected" and the start of the answer, or bash's complaint.
ask() {
  # shellcheck disable=SC2016 # The inner bash expands them.
  timeout 5 bash -c 'exec 3<>"/dev/tcp/$1/$2" || exit; echo connected; printf %s "$3" >&3; cat <&3 2>/dev/null' probe "$1" "$2" "$REQUEST" 2>&1 |
    head -c 8192 | tr -d '\0'
}

# ask_with_tls ADDRESS:PORT: fails if it has no certificate.
ask_with_tls() {
  local certificate
  certificate=$(timeout 3 openssl s_client -connect "$1" </dev/null 2>/dev/null |
    openssl x509 -noout -subject -enddate -ext subjectAltName 2>/dev/null)
  [[ $certificate ]] || return
  echo "It speaks TLS, and serves: $(paste -sd ' ' <<<"$certificate" | tr -s ' ' | cut -c 1-300)"
  timeout 5 openssl s_client -quiet -connect "$1" <<<"$REQUEST" 2>/dev/null | head -c 8192 | mask | awk "$ANSWER_AWK"
  return 0
}

# probe ADDRESS PORT
probe() {
  local answer start=${EPOCHREALTIME/./} took=
  answer=$(ask "${1//[][]/}" "$2")
  [[ $start ]] && took=" (done in $(((${EPOCHREALTIME/./} - start) / 1000)) ms)"
  case $answer in
    connected*)
      echo "$1:$2 accepts connections$took."
      answer=$(tail -n +2 <<<"$answer")
      [[ $answer != HTTP/* || $answer == HTTP/???\ 400* ]] && ask_with_tls "$1:$2" && return
      if [[ $answer ]]; then mask <<<"$answer" | awk "$ANSWER_AWK"
      else printf 'It gave no answer to HTTP within 5 s.\n  Next: PortOwner {"port":%d}\n' "$2"; fi ;;
    *'not supported'*) echo 'Could not see: whether it answers (this tool needs a profile with "network: true").' ;;
    *)
      answer=${answer##*: }
      echo "$1:$2 does not accept connections: ${answer:-no answer within 5 s}."
      if [[ $listening ]]; then echo 'A program listens there, so a firewall is in the way, or its queue is full.'; fi
      if [[ $listening || $answer != *refused ]]; then echo "  Next: FirewallRules {\"port\":$2}"
      else printf 'Nothing listens there.\n  Next: PortOwner {}\n'; fi ;;
  esac
}

# probe_port PORT: only ever at an address of this machine.
probe_port() {
  local listening address
  shopt -s nullglob
  listening=$(awk -v wanted="$1" "$LISTENERS_AWK" /proc/net/tcp /proc/net/tcp[6] | cut -d ' ' -f 2 | sort -u)
  [[ $listening ]] && echo "Listening at: ${listening//$'\n'/ }$(grep -qvE '^(127\.|\[::1\])' <<<"$listening" || echo ' (this machine only)')"
  address=$(head -n 1 <<<"$listening")
  case $address in
    '' | 0.0.0.0) address=127.0.0.1 ;;
    '[::]') address='[::1]' ;;
  esac
  probe "$address" "$1" | addressed
  return 0
}
