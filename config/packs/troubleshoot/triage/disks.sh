check_disks() {
  local blocks inodes size free percent mount type
  local skip='^(devtmpfs|squashfs|iso9660|erofs|efivarfs|udf|fuse.snapfuse)$'
  # Without the device's name, which may hold spaces.
  blocks=$(timeout 5 df -lk --output=fstype,size,avail,pcent,target)
  inodes=$(timeout 5 df -l --output=fstype,itotal,ipcent,target)
  [[ $blocks ]] || unseen 'disk space (df gave no answer)'
  while read -r type size free percent mount; do
    [[ $percent =~ ^(9[0-9]|1[0-9][0-9])%$ && ! $type =~ $skip && -d $mount ]] || continue
    finding "$((${percent%\%} >= 97 ? 1 : 2))" "The file system $mount is $percent full ($(mib "$free") free of $(mib "$size"))." "$(call LargestFiles path "$mount")"
  done <<<"$blocks"
  while read -r type size percent mount; do
    [[ $percent =~ ^(9[0-9]|100)%$ && ! $type =~ $skip && -d $mount ]] || continue
    finding "$((${percent%\%} >= 97 ? 1 : 2))" "The file system $mount has used $percent of its $size inodes: it holds too many files." "$(call LargestFiles path "$mount")"
  done <<<"$inodes"
  awk "$MOUNTS_AWK" /etc/fsta[b] /proc/self/mountinfo | sort -u | while read -r type mount; do
    printf -v mount %b "${mount//\\/\\0}"
    case $type in
      read-only) critical "The file system $mount is read-only, though it should be writable." 'SearchJournal {"kernel":true,"priority":"err"}' ;;
      missing) warning "$mount is in /etc/fstab, but is not mounted." "$(read_hint /etc/fstab)" ;;
      remote) timeout -s KILL 2 stat -f -- "$mount" >/dev/null || critical "The network mount $mount does not answer." 'SearchJournal {"kernel":true}' ;;
    esac
  done
  grep -qE '\[U*_[U_]*\]' /proc/mdstat && critical 'A RAID array has lost a disk.' 'SearchJournal {"kernel":true,"text":"md[0-9/]"}'
  grep -qE 'systemd-private[^ ]* /tmp ' /proc/self/mountinfo && unseen '/tmp (the sandbox has its own)'
}

# For each large file that was just written, in /var/log or held open: its inode, size and path.
busy_files() {
  local busy=(-type f -mmin -1 -size +1024k -printf '%D:%i %s %p\n')
  timeout 5 find -L /proc/[0-9]*/fd -maxdepth 1 "${busy[@]}"
  timeout 5 find /var/log -xdev "${busy[@]}"
}

check_growth() {
  local before start rate size path writer
  start=$(date +%s%N) before=$(busy_files)
  sleep 1
  { echo "$before"; echo; busy_files; } | awk '
    NR > 1 && !NF { isAfter = 1; next }
    !isAfter { before[$1] = $2; next }
    $1 in before && !seen[$1]++ { grown = $2 - before[$1]; sub(/^[^ ]+ /, ""); printf "%.0f %s\n", grown, $0 }' |
    sort -rn | head -n 3 | while read -r rate size path; do
    rate=$((rate * 1000 / (($(date +%s%N) - start) / 1000000) / 1024)) writer=
    if [[ $path == /proc/* ]]; then writer=${path#/proc/} writer=${writer%%/*} path=$(readlink "$path"); fi
    [[ $path == /memfd:* || $path == *.journal ]] && continue
    if ((rate >= 256)); then
      warning "$path grows by $rate KiB a second, and has $(mib $((size / 1024))).${writer:+ $(process "$writer") has it open.}" "$(read_hint "${path% (deleted)}")"
    elif [[ $path == *log* ]] && ((size >= 1024 ** 3)); then
      note "The log $path has $(mib $((size / 1024))). It may never be rotated." "$(call ListFiles path /etc/logrotate.d)"
    fi
  done
}
