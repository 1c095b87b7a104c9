report() { awk NF | sort -s -k1,1n | awk -F '\t' "$REPORT_AWK" | addressed; }

triage() {
  shopt -s nullglob
  PATH+=:/usr/sbin:/sbin
  {
    has_gnu || unseen "all that needs GNU's find and coreutils (this machine has others)"
    # They run side by side, and are read in this order, so that identical hosts give the same text.
    cat <(check_units) <(check_disks) <(check_load) <(check_held_back) <(check_open_files) <(check_growth) \
      <(check_locks) <(check_certificates) <(check_network) <(check_firewall) <(check_error_logs) \
      <(check_access) <(check_cron) <(check_log_rotation) <(check_upkeep)
  } 2>/dev/null | report
}
