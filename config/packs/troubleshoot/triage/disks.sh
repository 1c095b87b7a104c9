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
      missing) warning "$mount is in /etc/fstab, but is not mounted." 'ReadSystemFile {"path":"/etc/fstab"}' ;;
      remote) timeout -s KILL 2 stat -f -- "$mount" >/dev/null || critical "The network mount $mount does not answer." 'SearchJournal {"kernel":true}' ;;
    esac
  done
  grep -qE '\[U*_[U_]*\]' /proc/mdstat && critical 'A RAID array has lost a disk.' 'SearchJournal {"kernel":true,"text":"md[0-9/]"}'
  [[ -k /tmp ]] || warning "/tmp has mode $(stat -c %a /tmp), and should have 1777." 'InspectPath {"path":"/tmp"}'
  grep -qE 'systemd-private[^ ]* /tmp ' /proc/self/mountinfo && unseen '/tmp (the sandbox has its own)'
}
