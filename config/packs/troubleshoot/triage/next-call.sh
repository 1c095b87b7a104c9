KNOWN_CAUSES='already in use|permission denied|no such file|no space left|read-only file system|too many open files'
KNOWN_CAUSES+='|out of memory|connection refused|could not resolve|name resolution|certificate has expired|/[^ ]+ operation not permitted|eperm'
KNOWN_CAUSES+='|too many (clients|connections)|connection slots|quota exceeded|file too large|cannot allocate|cannot assign requested'
KNOWN_CAUSES+='|no route to host|network is unreachable|service not known|command not found|: not found|shared libraries|bad interpreter'
KNOWN_CAUSES+='|bad ownership|not allowed because|account has expired|not in sudoers|contains errors|certificate verify failed'
KNOWN_CAUSES+='|already running|another instance|is locked|lock ?file|(get|acquire|obtain|take) (the |a )?lock'

# path_in MESSAGE: the file that it is about. That is the last one named, apart from URLs and a web server's request.
path_in() {
  local path last likely
  while read -r path; do
    last=/${path#*/} last=${last%.}
    [[ $last =~ ^(/[^/]+) && -e ${BASH_REMATCH[1]} ]] && likely=$last
  done < <(sed -E 's/, client: .*//; s,[a-z]+://[^ ]*,,g; s/(GET|POST|PUT|HEAD|DELETE) [^ ]*//g' <<<"$1" | grep -oE "(^|[ \"'\`(=]|unix:|‘)/[A-Za-z0-9_.@+~%/-]+")
  echo "${likely:-$last}"
}

# lock_for UNIT TEXT: a lock file that the text names, or that is named after the unit.
lock_for() {
  local path
  while read -r path; do
    [[ -e $path ]] && is_named_like_a_lock "$path" && echo "$path" && return
  done < <(grep -oE '/[A-Za-z0-9_./@+-]+' <<<"$2"; [[ $1 ]] && lock_files | grep -F -e "${1%%[@.]*}")
  return 1
}

# next_for MESSAGE UNIT [COMMAND LINE]: the call that follows up an error message.
next_for() {
  local port path files
  path=$(path_in "$1")
  # systemd does not say which of a unit's paths it missed.
  [[ $1 == *'working directory'* && $3 =~ WorkingDirectory=(/[^ ]+) ]] && path=${BASH_REMATCH[1]}
  [[ $1 == *'environment files'* && $3 =~ EnvironmentFile=(/[^ ]+) ]] && path=${BASH_REMATCH[1]}
  case ${1,,} in
    *'already in use'*)
      port=$(grep -oiE "(:|port[ =]|', )[0-9]{2,5}\b" <<<"${1#*[0-9]:[0-9][0-9]:[0-9][0-9]}" | tail -n 1 | tr -dc 0-9)
      [[ $port ]] || port=$(grep -oiE '(:|port[ =]|-p )[0-9]{2,5}\b' <<<"$3" | tail -n 1 | tr -dc 0-9)
      ((10#0$port > 0 && 10#0$port < 65536)) && echo "PortOwner {\"port\":$((10#$port))}" && return
      [[ -S $path ]] && call InspectPath path "$path" && return
      echo 'PortOwner {}'
      return ;;
    *'permission denied'* | *'no such file'* | *'read-only file system'* | *'not permitted'* | *'bad ownership'* | *'is forbidden'*)
      [[ $path ]] && call InspectPath path "$path" && return ;;
    *'too many open files'*)
      [[ $2 ]] && unit_hint "$2" && return ;;
    *'too many clients'* | *'connection slots'*)
      [[ -d /etc/postgresql ]] && echo 'SearchFiles {"path":"/etc/postgresql","text":"max_connections"}' && return ;;
    *'no space left'* | *'quota exceeded'*)
      while [[ $path && ! -d $path ]]; do path=${path%/*}; done
      [[ $path ]] && call LargestFiles path "$path" && return ;;
    *'connection refused'* | *'timed out'*)
      port=$(grep -oE '(127\.0\.0\.1|localhost|\[::1\])(:|"?,? port )[1-9][0-9]{1,4}' <<<"$1" | head -n 1)
      [[ $port && ${1,,} == *refused* ]] && echo "PortOwner {\"port\":${port##*[: ]}}" && return
      [[ $port ]] && echo "ProbePort {\"port\":${port##*[: ]}}" && return ;;
    *[!bc]lock* | lock* | *'already running'* | *'another instance'* | *'pid file'* | *pidfile*)
      path=$(lock_for "$2" "$1 $3") && call InspectPath path "$path" && return ;;
  esac
  files=$(grep -oE '/(etc|usr/local/etc)/[A-Za-z0-9_./@+-]+(:[0-9]+)?' <<<"$1 $3"; grep -oE '/usr/local/s?bin/[A-Za-z0-9_.@+-]+' <<<"$1 $3")
  for path in $files; do
    [[ -f ${path%:*} ]] || continue
    [[ $path == /etc/* ]] || is_shown "${path%:*}" || continue
    [[ $path =~ :([0-9]+)$ || $1 =~ line\ ([0-9]+) ]]
    read_hint "${path%:*}" "${BASH_REMATCH[1]}"
    return
  done
  [[ $2 ]] && call SearchJournal unit "$2"
}
