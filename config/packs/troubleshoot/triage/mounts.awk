# Compares /etc/fstab with mountinfo, and prints each mount that is read-only, remote or missing.
# A sandbox makes its own mounts read-only. The last field of mountinfo tells of the file system itself.
FILENAME == "/etc/fstab" { if ($1 !~ /^#/ && $2 ~ /^\//) { sub(/\/+$/, "", $2); wanted[$2 == "" ? "/" : $2] = "," $4 "," }; next }
{ mounted[$5] = 1; isDisk = $(NF - 2) ~ /^(ext[234]|xfs|btrfs)$/ }
$NF ~ /^ro(,|$)/ && ($5 in wanted ? wanted[$5] !~ /,ro,/ : isDisk && $5 == "/") { print "read-only", $5 }
$(NF - 2) ~ /^(nfs4?|cifs|smb3|ceph|fuse.sshfs)$/ { print "remote", $5 }
END { for (path in wanted) if (!(path in mounted) && wanted[path] !~ /,noauto,/) print "missing", path }
