report() { awk NF | sort -s -k1,1n | awk -F '\t' "$REPORT_AWK"; }

triage() {
  shopt -s nullglob
  {
    has_gnu || unseen "all that needs GNU's find and coreutils (this machine has others)"
    # They run side by side, and are read in this order, so that identical hosts give the same text.
    cat <(check_units) <(check_disks) <(check_load) <(check_open_files) \
      <(check_certificates) <(check_network) <(check_error_logs) <(check_upkeep)
  } 2>/dev/null | report
}
