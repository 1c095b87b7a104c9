# preview_vacuum MEBIBYTES
preview_vacuum() {
  local bytes
  command -v journalctl >/dev/null || refuse 'This machine has no journal.'
  bytes=$({ du -scB1 /var/log/journal /run/log/journal 2>/dev/null || true; } | tail -n 1 | cut -f 1)
  echo "The journal takes $(rough_size <<<"$bytes"). Its oldest files are deleted until at most $1 MiB of them are left. This cannot be undone."
}

# vacuum_journal MEBIBYTES: only closed files can be deleted, so the open ones are closed first.
vacuum_journal() {
  journalctl --rotate
  journalctl --quiet --vacuum-size="$1M"
  journalctl --disk-usage
}
