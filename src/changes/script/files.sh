# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # The files that change.sh joins share their variables.
# Saves, writes and restores files. Whoever can write to a folder on the way can swap in a link at any time. So each
# function works from inside the file's real folder, and writes only through a descriptor.

# The exit code that says that a file is not as it was seen.
has_changed=75

fail() { echo "$1" >&2; return "${2:-1}"; }

# Sets "name" to the file's name from there.
enter_folder_of() {
  local above=${1%/*}
  name=./${1##*/}
  cd -P -- "$above/" 2> /dev/null && [[ $PWD == "${above:-/}" ]]
}

# Opens the regular file with this real path as descriptor 3.
hold_file() {
  [[ -f $1 ]] && exec 3< "$1" && [[ $(readlink /proc/self/fd/3) == "$1" ]]
}

# Sets "digest" to what stands for the content.
read_digest() {
  if [[ -L $1 ]]; then digest="link $(readlink -- "$1")"
  elif [[ -f $1 ]]; then digest=$(exec sha256sum < "$1") digest=${digest%% *}
  elif [[ -e $1 ]]; then digest=other
  else digest=absent
  fi
}

# Sets "real" to the path with the links among its folders followed. Its end need not exist.
resolve_folders() {
  local above=${1%/*}
  until [[ -d $above/ ]]; do above=${above%/*}; done
  cd -P -- "$above/" && real=${PWD%/}${1#"$above"}
}

# Naming "xattr" makes a failure to copy one an error. busybox's cp can copy neither those nor an ACL.
copy_whole() { cp -P --preserve=all --preserve=xattr "$@" 2> /dev/null; }

# Takes a real path and its number.
save_file() {
  local facts='- - 0 0 1 partly' size copy=$folder/old.$2 name
  digest=absent
  if [[ -e $1 || -L $1 ]]; then
    enter_folder_of "$1" || return "$has_changed"
    [[ -f $name || -L $name ]] || fail "$1 is not a regular file, so it cannot be saved" || return
    facts=$(stat -c '%u:%g %a %h %i %s' -- "$name") || return
    size=${facts##* }
    ((size <= plan_file_bytes)) || fail "$1 has $size bytes, too many to save (limits.maxSavedFileBytes)" || return
    saved_bytes=$((saved_bytes + size))
    if copy_whole -- "$name" "$copy"; then facts+=' whole'
    else cp -Ppf -- "$name" "$copy" && facts+=' partly' || return
    fi
    # write_file checks the copy, in one go with the file.
    if [[ $plan_action == write && $plan_expected != absent ]]; then digest=$plan_expected; else read_digest "$copy"; fi
    [[ -L $copy ]] || to_sync+=("$copy")
  fi
  note file "$1" && note was "$digest" && note facts "$facts"
}

# The kernel grants a lease for reading (F_SETLEASE, 1024) only on a file that nobody has open for writing. That spares
# a search of every process. The question is asked ahead, and descriptor 4 gives a line if there is no writer.
ask_about_writers() {
  # shellcheck disable=SC2016 # It is perl.
  exec 4< <([[ -f $1 ]] && exec perl -e 'fcntl(STDIN, 1024, 0) and print "\n"' 2> /dev/null < "$1")
}

refuse_if_being_written() {
  local pattern=${1//[\\*?[]/?} link
  read -r -u 4 && return
  while read -r link; do
    [[ $link -ef $1 ]] || continue
    link=${link#/proc/}
    fail "process ${link%%/*} has $1 open for writing, and what that writes next would be lost. Try again when it has closed the file"
    return
  done < <(find /proc/[0-9]*/fd -lname "$pattern" -perm -u=w 2> /dev/null)
  return 0
}

# Opens a new file beside "name" as descriptor 7. Given a saved copy and its facts, the draft takes its owner, mode, ACL
# and attributes. "is_alike" says whether it could.
open_draft() {
  local owner=${2%% *}
  draft=./.sysgate-$plan_key-$RANDOM is_alike=1
  trap '[[ ! -e $draft ]] || rm -f -- "$draft"' EXIT
  if [[ $1 ]]; then umask 077; else umask go-w; fi
  set -C
  { exec 7> "$draft"; } 2> /dev/null && [[ -f /proc/self/fd/7 ]] || fail "no file can be made in $PWD" || return
  set +C
  [[ $1 ]] || return 0
  if [[ $owner != "$UID:${GROUPS[0]}" ]] && ! chown "$owner" /proc/self/fd/7 2> /dev/null; then
    fail "its owner or group would change, since the gateway's user cannot give files to them"
    return
  fi
  [[ $2 == *whole ]] && copy_whole --attributes-only -- "$1" /proc/self/fd/7 || is_alike=
}

# Changes the file itself, so that all which belongs to it stays. It reads the content from stdin.
write_in_place() { hold_file "$1" && cat > /proc/self/fd/3 && sync /proc/self/fd/3; }

# Sets "mode", "links" and "inode" from a file's facts.
take_facts() {
  mode=${1#* } links=${1#* * } inode=${1#* * * }
  mode=${mode%% *} links=${links%% *} inode=${inode%% *}
}

# The gateway edits no file with hard links, setuid or setgid, so one that has any is no longer what it saw.
is_plain_file() { ((links == 1 && (8#$mode & 8#6000) == 0)); }

# Whether both the file and its copy hold what the gateway saw.
is_as_seen() {
  [[ $copy ]] || { [[ ! -e $name && ! -L $name ]]; return; }
  [[ -f $name && ! -L $name && ! -L $copy && $(exec sha256sum -- - "$copy" < "$name") == "$was "*"$was "* ]]
}

make_folders_above() {
  local above=${1%/*}
  [[ -d $above/ ]] && return
  make_folders_above "$above" && enter_folder_of "$above" && note folder "$above" && mkdir -- "$name"
}

remove_new_folders() {
  local at
  for ((at = ${#journal_folder[@]} - 1; at >= 0; at--)); do rmdir -- "${journal_folder[at]}" 2> /dev/null; done
}

# Puts stdin, which is in base64, in place of the one saved file. Exit codes 1 and 75 say that the file is untouched.
# For a subshell.
write_file() {
  path=${journal_file[0]} was=${journal_was[0]} copy=$folder/old.0
  [[ $was != absent ]] || copy=
  take_facts "${journal_facts[0]}"
  [[ ! $copy ]] || is_plain_file || exit "$has_changed"
  make_folders_above "$path" || exit 1
  enter_folder_of "$path" || exit "$has_changed"
  [[ ! $copy || -w $name ]] || fail "the gateway's user has no permission" || exit
  [[ ! $copy ]] || ask_about_writers "$path"
  open_draft "$copy" "${journal_facts[0]}" && base64 -d >&7 && sync -- /proc/self/fd/7 "${to_sync[@]}" || exit 1
  [[ ! $copy ]] || refuse_if_being_written "$path" || exit 1
  is_as_seen || exit "$has_changed"
  # mv may be stopped after it has renamed the draft.
  if [[ $is_alike ]]; then mv -fT -- "$draft" "$name" || [[ ! -e $draft ]] || exit 1; exit; fi
  write_in_place "$path" < /proc/self/fd/7 || exit 2
}

# Writes at the file's end as it is then, so that another program's lines are not lost. For a subshell.
append_to_file() {
  take_facts "${journal_facts[0]}"
  hold_file "${journal_file[0]}" && is_plain_file || exit "$has_changed"
  [[ -w /proc/self/fd/3 ]] || fail "the gateway's user has no permission" || exit
  base64 -d >> /proc/self/fd/3 && sync /proc/self/fd/3 || exit 2
}

# A new file in its place would leave its other names with the changed content.
shares_saved_inode() { ((links > 1)) && [[ $(stat -c %i -- "$name" 2> /dev/null) == "$inode" ]]; }

# Takes a change's folder, whose journal is loaded, and a file's number.
restore_file() (
  path=${journal_file[$2]} was=${journal_was[$2]} copy=$1/old.$2
  take_facts "${journal_facts[$2]}"
  [[ $was == absent && ! -e $path && ! -L $path ]] && exit
  enter_folder_of "$path" || fail "the folder of $path is gone, or has become a link" || exit
  [[ $was != absent ]] || { rm -f -- "$name"; exit; }
  read_digest "$copy"
  if [[ $digest == "$was" ]]; then
    [[ ! -L $copy ]] || { ln -sfnT -- "${was#link }" "$name"; exit; }
    if shares_saved_inode; then
      write_in_place "$path" < "$copy" || exit
      copy_whole --attributes-only -- "$copy" /proc/self/fd/3
    elif open_draft "$copy" "${journal_facts[$2]}" && [[ $is_alike || ! -f $name ]] && cat -- "$copy" >&7; then
      chmod "$mode" /proc/self/fd/7 && sync /proc/self/fd/7 && mv -fT -- "$draft" "$name" && exit
    fi
    # With no room for a draft, or no right to make one, the file's own blocks may do.
    exec 7>&-
    [[ ! $draft ]] || rm -f -- "$draft"
    read_digest "$name"
    [[ $digest == "$was" ]] || write_in_place "$path" < "$copy"
  fi
  read_digest "$name"
  [[ $digest == "$was" ]] || fail "$path could not be written back"
)

# Takes a change's folder. One file's failure does not stop the others.
restore_files() (
  load_journal "$1"
  code=0
  for at in "${!journal_file[@]}"; do
    restore_file "$1" "$at" || code=2
    rm -f -- "${journal_file[at]%/*}/.sysgate-${1##*/}"-*
  done
  remove_new_folders
  exit "$code"
)

# Prints how many names the file has, its mode, and its content. The gateway has judged this real path.
print_file() {
  local size facts
  [[ -r $1 ]] || fail 'the user there has no permission' || return
  hold_file "$1" || fail 'it is not a regular file' || return
  facts=$(stat -L -c '%h %a %s' /proc/self/fd/3) size=${facts##* }
  ((size <= plan_file_bytes)) || fail "it is larger than the limit of $plan_file_bytes bytes" || return
  printf '%s ' "${facts% *}"
  head -c "$size" <&3 | base64
}
