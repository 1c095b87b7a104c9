# shellcheck shell=bash
# shellcheck disable=SC2154 # See below for what sets them.
# The gateway's user cannot signal the command, so this does, from the command's side. Its stdin is the lifeline:
# "stop", its end or its silence stops the command, and any other line answers a nested sudo.
#
# ../scripts.ts sets _folder, _home, _login, _askpass, _sudo and _seconds before the first line.

unset LC_ALL
exec 3<&0 4>&2 < /dev/null 2> /dev/null
if [[ $_folder ]]; then cd -- "$_folder" 2>&4 || exit 126; else cd -- "${_home:-$HOME}" || cd || cd /; fi
unset OLDPWD

if [[ $_askpass ]]; then
  _desk=$(mktemp -d 2>&4) && mkfifo "$_desk/questions" || exit 126
  printf %s "$_askpass" > "$_desk/askpass" && chmod 700 "$_desk/askpass"
  while read -r asker; do printf '[%s ask %d]' "$0" "$asker" >&4; done <> "$_desk/questions" 3<&- &
  _relay=$!
  # Without a terminal, sudo turns to SUDO_ASKPASS only if DISPLAY is set.
  export SUDO_ASKPASS=$_desk/askpass DISPLAY=$DISPLAY
  if [[ $(sudo --version 2>&1) == sudo-rs* ]]; then
    mkdir "$_desk/bin"
    printf '#!/bin/sh\nsudo=%q\n%s' "$(type -P sudo)" "$_sudo" > "$_desk/bin/sudo" && chmod 700 "$_desk/bin/sudo"
    # In the command itself, since a login shell sets PATH anew.
    # shellcheck disable=SC2016
    set -- "$(printf 'PATH=%q:$PATH; ' "$_desk/bin")$1"
  fi
fi

{ trap - INT QUIT; exec setsid bash ${_login:+"$_login"} -c -- "$1"; } 2>&4 3<&- 4>&- &
_leader=$!
trap '' TERM HUP PIPE
declare -A _family=([$_leader]=1)

# Reaches the command's session and all that descends from it, even after a parent has died.
signal_family() {
  local signal=$1 file stat pid known=0 living
  until (( known == ${#_family[@]} )); do
    known=${#_family[@]} living=()
    for file in /proc/[0-9]*/stat; do
      stat=; read -r -d '' stat < "$file"
      pid=${stat%% *}
      # shellcheck disable=SC2086 # It is split into fields.
      set -- ${stat##*') '}
      [[ $4 && $1 != Z ]] || continue
      [[ ${_family[$pid]} || ${_family[$2]} || ${_family[$4]} ]] || continue
      _family[$pid]=1 living+=("$pid")
    done
  done
  (( ${#living[@]} )) && kill -s "$signal" "${living[@]}"
}

end_family() {
  signal_family TERM || return
  for pause in 0.02 0.08 0.3 0.6; do sleep $pause; signal_family 0 || return; done
  for _ in {1..20}; do signal_family KILL || return; sleep 0.02; done
}

{
  end=$((SECONDS + _seconds))
  while (( SECONDS < end )) && IFS= read -r -t $((end - SECONDS)) -u 3 line && [[ $line != stop ]]; do
    printf '%s\n' "${line#* }" 1<> "$_desk/answer-${line%% *}"
  done
  trap '' USR1
  end_family
} &
_watcher=$!

wait $_leader
_code=$?
kill -s USR1 $_watcher
wait $_watcher
# What the command left behind gets a moment to leave the session with setsid.
kill -0 -- -$_leader && sleep 0.25
if kill -0 -- -$_leader && signal_family 0; then
  echo 'Note from sysgate: what the command left running in the background was ended. To keep one, use setsid.' >&4
fi
for pause in 0.02 0.3 0.7; do kill -s TERM -- -$_leader || break; sleep $pause; done
kill -s KILL -- -$_leader ${_relay:+"$_relay"}
[[ $_desk ]] && rm -rf -- "$_desk"
exit "$_code"
