# shellcheck shell=bash
# shellcheck disable=SC2154 # The files that launcher.sh joins share their variables.
# How a command's output leaves a host. The command never gets ssh's own descriptors: something that it left running
# could then write into a later call. It gets a pipe, which a relay copies to ssh, or to a file once it is a task.
#
# The relay waits for one byte with "read", which a signal can interrupt with nothing lost, and lets dd move whatever
# else is waiting. URG tells it to turn to the file, and CONT to finish: neither does harm before its trap is set.

copy_waiting() { read -t 0 && dd bs=65536 count=1; }

# Starting dd costs as much as reading some 200 bytes one by one, so it is left until a command has shown a need for it.
copy_from_byte() {
  local text=
  while [[ $byte ]]; do
    text+=$byte
    if (( ${#text} > short )); then short=0; printf %s "$text"; copy_waiting; return; fi
    if ! read -t 0 || ! IFS= read -r -d '' -n 1 byte; then printf %s "$text"; return; fi
  done
  printf '%s\0' "$text"
  copy_waiting
}

# The file stops at the cap, but the command goes on, and its last bytes and their total are kept too.
keep_output() {
  { (trap '' XFSZ; ulimit -f "$cap_kib"; exec tee -- "$1" /dev/fd/3) | wc -c > "$1.total"; } 3>&1 |
    tail -c "$tail_bytes" > "$1.tail"
  : > "$1.done"
}

# Copies one command's stream. Fails if there will be no further command.
relay() {
  local name=$1 byte short=128 order='' is_kept='' was_signalled
  [[ $letter == t ]] && order=keep
  trap 'order=${order:-keep} was_signalled=yes' URG
  trap 'order=finish was_signalled=yes' CONT
  # Only in this mode does a trap end a read.
  set -o posix
  while [[ $order != finish ]]; do
    if [[ $order && ! $is_kept ]] && find_task "$id"; then
      is_kept=yes
      set +o posix
      : > "$folder/$name"
      (say moved)
      exec > >(keep_output "$folder/$name" > /dev/null)
      set -o posix
    fi
    was_signalled=
    if IFS= read -r -d '' -n 1 byte; then
      copy_from_byte
    # bash 4.4 can give a read that a signal ended the same status as the end of the pipe.
    elif (( $? < 128 )) && [[ ! $was_signalled ]]; then
      break
    fi
  done
  set +o posix
  [[ $order == finish ]] && copy_waiting
  [[ $is_kept ]] || say end
  [[ ! $order ]]
}

# The pipe on descriptor 5 serves every command. Its end shows that nothing of the last one can still write to it.
relay_each_command() {
  while read -r letter cap_kib tail_bytes id && relay "$1" <&5; do :; done
}

# Any call may become a task, whose output goes to the host's disk and may be read by a gateway that never knew the
# secrets. So they are masked here, a line at a time, longest first. What may be the start of one is held back.
mask_secrets() {
  local text='' line secret recent held is_over='' stand_in=$'\376\377\376' longest=${#secrets[0]}
  until [[ $is_over ]]; do
    IFS= read -r -n 65536 line || is_over=yes
    text+=$line
    held=0
    if [[ ! $is_over ]]; then
      if (( ${#line} < 65536 )); then text+=$'\n'; else held=$longest; fi
      for secret in "${secrets[@]}"; do
        [[ $secret == *$'\n'* ]] || continue
        recent=$text
        (( ${#text} < ${#secret} )) || recent=${text: 1 - ${#secret}}
        [[ $recent == *"${secret%%$'\n'*}"$'\n'* ]] && held=$longest
      done
      (( held && ${#text} < longest + 65536 )) && continue
    fi
    for secret in "${secrets[@]}"; do text=${text//"$secret"/$stand_in}; done
    text=${text//$stand_in/'[secret]'}
    (( held > ${#text} )) && continue
    printf %s "${text:0:${#text} - held}"
    text=${text:${#text} - held}
  done
}

# Opens descriptors 5 and 6, which become the command's stdout and stderr, and wakes their relays.
open_output() {
  maskers=()
  exec 5> "/proc/$out_relay/fd/5" && echo "$letter $cap_kib $tail_bytes $id" >&8 || return
  (( ${#secrets[@]} && is_text )) && exec 5> >(mask_secrets >&5) && maskers+=($!)
  [[ $request == merge* ]] && { exec 6>&5; return; }
  exec 6> "/proc/$err_relay/fd/5" && echo "$letter $cap_kib $tail_bytes $id" >&9 || return
  (( ${#secrets[@]} )) && exec 6> >(exec 5>&- >&6; mask_secrets) && maskers+=($!)
  return 0
}

maskers_have_caught_up() {
  local pid
  for pid in "${maskers[@]}"; do ! read -t 0 < "/proc/$pid/fd/0" || return; done
}

# Not with "kill -0", which takes a zombie for alive: inside a trap, bash may reap no child.
have_ended() {
  local pid start_time
  for pid; do
    read_start_time "$pid"
    [[ ! $start_time ]] || return
  done
}

waiter_has_ended() { have_ended "$waiter"; }
relays_have_ended() { have_ended "${relays[@]}"; }

# A process that has left the session can hold a pipe open for ever, so its relay is told to finish.
finish_relays() { relays_have_ended || { kill -s CONT "${relays[@]}"; false; }; }
