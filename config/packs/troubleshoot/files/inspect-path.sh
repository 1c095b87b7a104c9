# Shows each part of a path, and leaves the last real one in $deepest.
walk() {
  local rest=${1#/} here=/
  while :; do
    if [[ ! -e $here && ! -L $here ]]; then
      if [[ ! -d ${here%/*}/ || -x ${here%/*}/ ]]; then printf '%q does not exist.\n' "$here"
      else printf 'Could not see: inside %q, which is closed to the user %s.\n' "${here%/*}" "$(id -un)"; fi
      return
    fi
    stat -c '%A %a %U:%G %N' -- "$here"
    [[ -L $here ]] || deepest=$here
    [[ $(ls -ld -- "$here") == ??????????+* ]] && echo "  ACL: $(getfacl -cp -- "$here" 2>/dev/null | paste -sd ' ' || echo 'present, but getfacl is not installed')"
    [[ $(lsattr -d -- "$here" 2>/dev/null | cut -d ' ' -f 1) == *[ia]* ]] && echo '  immutable or append-only (chattr)'
    [[ $rest ]] || return
    here=${here%/}/${rest%%/*}
    [[ $rest == */* ]] && rest=${rest#*/} || rest=
  done
}

# inspect_path PATH
inspect_path() {
  require_gnu
  local path=$1 real deepest
  [[ $path == /* && ${#path} -le 4096 ]] || { echo 'Give an absolute path of at most 4096 bytes, such as /var/lib/app.'; exit 1; }
  walk "$path"
  real=$(realpath -m -- "$path")
  if [[ $real != "$(realpath -ms -- "$path")" ]]; then
    echo 'Its links lead to:'
    walk "$real"
  fi
  # PID 1's mounts are the machine's; a sandbox may have made this process's own read-only.
  findmnt --task 1 --noheadings --output TARGET,FSTYPE,VFS-OPTIONS --target "$deepest" 2>/dev/null | tail -n 1 | tr -s ' ' | sed 's/^/Mount: /'
  [[ -e /sys/fs/selinux/enforce ]] && echo "SELinux: $(stat -c %C -- "$deepest")"
  exit 0
}
