KNOWN_CAUSES='already in use|permission denied|no such file|no space left|read-only file system|too many open files'
KNOWN_CAUSES+='|out of memory|connection refused|could not resolve|name resolution|certificate has expired'

# next_for MESSAGE UNIT [COMMAND LINE]: the call that follows up an error message.
next_for() {
  local port path files
  path=$(grep -oE "(^|[ \"'(=])/[^][ \"'(),:;]+" <<<"$1" | tail -n 1)
  path=/${path#*/}
  case ${1,,} in
    *'already in use'*)
      port=$(grep -oiE "(:|port[ =]|', )[0-9]{2,5}\b" <<<"$1" | tail -n 1 | tr -dc 0-9)
      [[ $port ]] || port=$(grep -oiE '(:|port[ =]|-p )[0-9]{2,5}\b' <<<"$3" | tail -n 1 | tr -dc 0-9)
      echo "PortOwner {${port:+\"port\":$port}}"
      return ;;
    *'permission denied'* | *'no such file'* | *'read-only file system'*)
      [[ $path != / ]] && call InspectPath path "$path" && return ;;
    *'too many open files'*)
      [[ $2 ]] && call SearchJournal unit "$2" && return ;;
    *'no space left'*)
      [[ $path != / ]] && call LargestFiles path "${path%/*}/" && return ;;
    *'connection refused'*)
      port=$(grep -oE '(127\.0\.0\.1|localhost|\[::1\]):[0-9]+' <<<"$1" | head -n 1)
      [[ $port ]] && echo "PortOwner {\"port\":${port##*:}}" && return ;;
  esac
  files=$(grep -oE '/etc/[A-Za-z0-9_./@+-]+(:[0-9]+)?' <<<"$1 $3")
  for path in $files; do
    [[ -f ${path%:*} ]] || continue
    if [[ $path =~ :([0-9]+)$ || $1 =~ line\ ([0-9]+) ]] && ((10#${BASH_REMATCH[1]} > 30)); then
      echo "ReadSystemFile {\"path\":\"${path%:*}\",\"line\":$((10#${BASH_REMATCH[1]} - 10))}"
    else
      call ReadSystemFile path "${path%:*}"
    fi
    return
  done
  [[ $2 ]] && call SearchJournal unit "$2"
}
