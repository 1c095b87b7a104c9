# A config with an error is never put in force.
reload_nginx() {
  nginx -qt || exit
  if [[ -d /run/systemd/system ]]; then systemctl reload nginx; else nginx -s reload; fi || exit
  echo 'nginx was told to reload. NginxErrors shows whether it met a problem, such as a port in use.'
}
