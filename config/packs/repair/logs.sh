LOG=/proc/self/fd/3

# open_log REAL-PATH: opens it as $LOG. Its folder may be another user's, so the guards look at the open file.
open_log() {
  [[ -f $1 ]] || refuse "$1 is not a regular file."
  exec 3<"$1"
  [[ $(readlink "$LOG") == "$1" && $(stat -Lc %h "$LOG") == 1 ]] || refuse "$1 was moved, or has another name too."
  [[ -s $LOG ]] || refuse "$1 is empty."
  # A log that was emptied under a program which does not append starts with zeros, so its end is looked at.
  [[ $1 != *.journal* && $(tail -c 1024 "$LOG" | tr -dc '\0' | wc -c) == 0 ]] || refuse "$1 is not a text log. VacuumJournal shrinks the journal."
}

# preview_log PATH CONSEQUENCE
preview_log() {
  local pid units writers
  writers=$(holders_of "$1")
  open_log "$1"
  units=$(for pid in $writers; do [[ ! -d /proc/$pid ]] || unit_of "$pid"; done | sort -u | paste -sd ' ')
  echo "$1 ($(stat -Lc %s "$LOG" | rough_size), $(stat -Lc %U:%G "$LOG")) is emptied in place. $2"
  echo "It is open in: ${units:-no process}."
}

truncate_log() {
  local kib
  open_log "$1"
  kib=$(du -Lk "$LOG" | cut -f 1)
  truncate --size=0 "$LOG"
  echo "Emptied $1, which freed $kib KiB."
}

rotate_log() {
  local copy
  open_log "$1"
  copy=$1-$(date +%Y%m%d-%H%M%S).gz
  umask 077
  set -C
  [[ ! -e $copy && ! -L $copy ]] || refuse "$copy exists."
  exec 4>"$copy"
  [[ $(readlink /proc/self/fd/4) == "$copy" ]] || refuse "$copy became a link."
  # The second gzip takes what was written meanwhile, so that the log is emptied right after its last line is read.
  # Both read a pipe, since gzip warns when it reads more or less than the size of a file.
  if ! { cat <&3 | gzip -1 >&4 && sync /proc/self/fd/4 && cat <&3 | gzip -1 >&4; }; then
    rm -f -- "$copy"
    refuse 'The copy could not be written. If the disk is full, TruncateLog needs no space.'
  fi
  truncate --size=0 "$LOG"
  chown --reference="$LOG" /proc/self/fd/4
  chmod "$(stat -Lc %a "$LOG")" /proc/self/fd/4
  echo "Emptied $1. Its lines are in $copy ($(du -k -- "$copy" | cut -f 1) KiB)."
}
