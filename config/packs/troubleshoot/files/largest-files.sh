# largest_files FOLDER
largest_files() {
  require_gnu
  local path device size link
  path=$(realpath -- "$1") || exit
  df -Pk -- "$path" | awk 'NR == 2 { printf "%s is %s full, with %.0f MiB free.", $6, $5, $4 / 1024 }'
  df -Pi -- "$path" | awk 'NR == 2 { print " Inodes used: " $5 "." }'

  # One pass, with a deadline. Each line is the size in KiB, the type, the time of change and the path; find's
  # complaints come in between.
  { timeout 25 find "$path" -xdev -printf '%k\t%y\t%TF %TH:%TM\t%p\0' 2> >(tr '\n' '\0'); (($? == 124)) && printf 'late\0'; } |
    tr '\n\0' '?\n' | awk -F '\t' -v depth="$(tr -dc / <<<"${path%/}" | wc -c)" "$LARGEST_FILES_AWK"

  device=$(stat -c %d -- "$path")
  timeout 10 find /proc/[0-9]*/fd -lname '* (deleted)' -exec stat -Lc '%b %d %i %n' {} + 2>/dev/null |
    awk -v device="$device" '$2 == device && $1 >= 2048 && !seen[$3]++ { printf "%.0f %s\n", $1 / 2048, $4 }' | sort -rn | head -n 3 |
    while read -r size link; do
      echo "Deleted, but still held open: ${size}M $(readlink "$link" | tr -d '[:cntrl:]'), by $(cat "${link%/fd/*}/comm") (PID $(cut -d / -f 3 <<<"$link"))"
    done
  readlink /proc/1/fd/0 >/dev/null 2>&1 || echo "Could not see: deleted files that other users' processes hold (they need root)."
}
