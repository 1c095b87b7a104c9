# shellcheck shell=bash disable=SC2154
# Runs a program with paths that have passed their check. index.ts puts "file_programs" and by-name.sh before this text.
# Arguments: how the program uses the paths (uses.ts), whether the tool is read-only, whether there are few enough paths to
# hold, the path that it starts in if any, how many paths, the paths, and the program's words.
#
# Whoever can write to a folder on the way can swap in a link after the check. So the common file programs become
# functions, which open the path, ask the kernel where that led, and give the program the descriptor instead.
# The functions are exported, and so must work under any options of the script that calls them.

sysgate_refuse() {
  echo "$1 was moved or became a link after it was checked, so it was not used. Call again." >&2
}

sysgate_refuse_links() {
  local path step
  for path; do
    step=$path
    while [[ $step ]]; do
      [[ -L $step ]] && { sysgate_refuse "$path"; exit 126; }
      step=${step%/*}
    done
  done
}

# Follows a "cd" to the path, and keeps its status.
sysgate_entered() {
  { local status=$? checked -; set +eux; } 2> /dev/null
  ((status == 0)) && sysgate_find_checked "$1" && [[ $checked == "$1" ]] || return "$status"
  [[ $(pwd -P && echo .) == "$1"$'\n.' ]] || { sysgate_refuse "$1"; exit 126; }
}

# Sets "checked" to the checked path that the word is, or lies below.
sysgate_find_checked() {
  local name
  checked=
  for name in "${!SYSGATE_CHECKED_@}"; do
    [[ $1 == "${!name}" ]] && checked=$1 && return
    [[ $1 == "${!name}"/* ]] && checked=${!name}
  done
  [[ $checked ]]
}

# Whether the descriptor is open on the file whose real path is given.
sysgate_is_at() {
  local found
  found=$(PATH=$PATH:/usr/bin:/bin:/run/current-system/sw/bin readlink -n "/proc/self/fd/$1" && echo .)
  [[ $found == "$2." || $found == "$2 (deleted)." ]] || { sysgate_refuse "$2"; return 1; }
}

# Sets "held" to a name for the file or folder that no rename can redirect. The "//" makes it easy to find in output.
sysgate_hold() {
  local fd
  { exec {fd}< "$1"; } 2> /dev/null || { echo "$1 cannot be opened: Permission denied, or it is gone." >&2; return 1; }
  sysgate_is_at "$fd" "$1" || return
  held=/proc/self/fd//$fd
  [[ ! -d $held ]] || held+=/.
}

# Holds the deepest folder above the path that exists, for a program that works on the name.
sysgate_hold_name() {
  local folder=${1%/*}
  until [[ -d $folder/ ]]; do folder=${folder%/*}; done
  # A folder that may only be entered cannot be held.
  [[ -r $folder/ ]] || { held=$1; return; }
  sysgate_hold "${folder:-/}" && held+=${1#"$folder"}
}

# Makes an empty file if there is none. With noclobber, that follows no link.
sysgate_create() (
  [[ -e $1 ]] || { sysgate_hold_name "$1" && set -C && : > "$held"; } 2> /dev/null
)

# A redirection opens what the first of these prints on descriptor 41, and then uses what the second prints.
sysgate_to_open() {
  { local checked -; set +eux; } 2> /dev/null
  sysgate_find_checked "$2" || { echo /dev/null; return; }
  [[ $1 == '<' || $checked != "$2" ]] || sysgate_create "$2" || :
  printf %s "$checked"
}

sysgate_opened() {
  { local checked -; set +eux; } 2> /dev/null
  sysgate_find_checked "$1" || { printf %s "$1"; return; }
  if sysgate_is_at 41 "$checked"; then printf %s "/proc/self/fd/41${1#"$checked"}"; fi
}

# Sets "use" to what the program does with a path among these arguments: it opens it, creates it, works on its name in
# its folder, replaces it by an edited copy, or must have the path as it is.
sysgate_find_use() {
  local options=" ${*:2}"
  use=open
  case "${1##*/} ${*:2} " in
    'tail '*-F* | 'tail '*--follow=name*) use=as-is SYSGATE_READS_ONLY=1 ;;
    *grep\ *--include* | *grep\ *--exclude*) [[ -d ${!#} ]] || use=as-is SYSGATE_READS_ONLY=1 ;;
    'rm '* | 'rmdir '* | 'mkdir '* | 'unlink '* | 'mv '*) use=name ;;
    'tee '* | 'truncate '*) [[ $options =~ \ (-c|--no-create) ]] || use=create ;;
  esac
  # With these options a program replaces the file, or would take a descriptor's name for a link.
  case ${1##*/} in
    sed) [[ $options =~ \ (-[[:alpha:]]*i|--in-place) ]] && use=edit ;;
    chown | chgrp) [[ $options =~ \ (-[[:alpha:]]*[hR]|--(no-deref|recursive)) ]] && use=name ;;
    cp)
      # One source, and options that neither follow links nor build a name from the source's.
      options=" ${*:2:$#-3}"
      [[ $options =~ ^(\ (-[afnpruvRdPbT]*|--(archive|recursive|force|verbose|no-clobber|(backup|update|reflink|sparse|(no-)?preserve)(=[a-z,]*)?)?))*\ ?$ ]] ||
        use=as-is
      [[ $use == open && $options =~ \ (-[[:alpha:]]*[arRdP]|--(archive|recursive)) ]] && use=name
      ;;
  esac
}

# sed -i reads a name and then replaces it. So it works in a private folder beside the file, on another name of the file
# that was verified. Sets "held" to that name.
sysgate_hold_copy() {
  local file folder room fd
  sysgate_hold "$1" && file=$held folder=${1%/*} && sysgate_hold "${folder:-/}" && folder=$held || return
  room=$(mktemp -d "$folder/.sysgate-XXXXXX" 2> /dev/null) ||
    { echo "$1 cannot be edited, since no file can be made in its folder." >&2; return 1; }
  sysgate_hold "${1%/*}/${room##*/}" || return
  [[ -O $held && $(stat -c %a "$held") == *700 ]] || { sysgate_refuse "$1"; return 1; }
  rooms+=("$held" "$room")
  held+=/${1##*/}
  command ln "$folder/${1##*/}" "$held" 2> /dev/null || command cp -p "$file" "$held" || return
  [[ ! -L $held && ($held -ef $file || $(stat -c %h "$held") == 1) ]] || { sysgate_refuse "$1"; return 1; }
}

# Moves what sed has made, with any backup, out of each private folder.
sysgate_leave_rooms() {
  local at made
  shopt -s dotglob nullglob
  set +f
  for ((at = 0; at < ${#rooms[@]}; at += 2)); do
    for made in "${rooms[at]}"/*; do
      [[ $1 != 0 || $made -ef ${rooms[at + 1]%/*}/${made##*/} ]] || command mv -fT "$made" "${rooms[at + 1]%/*}/${made##*/}" || status=1
      command rm -f "$made"
    done
    command rmdir "${rooms[at + 1]}"
  done
}

# Whether the word after these arguments is a pattern or a variable's value, although it reads as a path.
sysgate_is_text() {
  local word
  [[ ${1##*/} =~ ^(z?[ef]?grep|sed|[gm]?awk|jq)$ ]] || return
  [[ ${*: -1} == -e || ${*: -2:1} == --arg ]] && return
  [[ ${*: -1} == -f ]] && return 1
  for word in "${@:2}"; do [[ $word == -* || ($1 == *grep && $word =~ ^[0-9]+$ && $2 != "$word") ]] || return 1; done
  # An option that holds the pattern, as in --regexp=x, leaves only files to follow.
  [[ ! " ${*:2}" =~ \ (-[ef][^\ ]|--(regexp|expression|file)=) ]]
}

# Whether the program may print the names of its files.
sysgate_prints_names() {
  case ${1##*/} in
    cat | *zcat | tac | nl | base64 | sort | uniq | cut | od | xxd | sed | tee) return 1 ;;
    head | tail) [[ ! " ${*:2:$#-2}" =~ ^(\ (-[ncfq]|-[nc]?\+?[0-9]+|\+?[0-9]+|--))*\ ?$ ]] ;;
  esac
}

# Runs the program on held paths, and puts the real ones back into what it prints.
sysgate_run_held() (
  trap - ERR
  set -o pipefail
  words=("$1") helds=() reals=() edits=() rooms=() is_new_copy=
  sysgate_find_use "$@"
  if [[ $use == as-is ]]; then
    paths=()
    for name in "${!SYSGATE_CHECKED_@}"; do paths+=("${!name}"); done
    sysgate_run_by_name "$@"
  fi
  for ((at = 2; at <= $#; at++)); do
    word=${!at}
    if ! sysgate_find_checked "$word" || sysgate_is_text "${@:1:at-1}"; then
      words+=("$word")
      continue
    fi
    is_output=
    [[ ${1##*/} == sort && ${*:at-1:1} == -o || ${1##*/} == uniq && $at == "$#" && (-e ${*:at-1:1} || ${*:at-1:1} == -) && $at -gt 2 ]] && is_output=1
    [[ ($use == create || $is_output) && $checked == "$word" ]] && sysgate_create "$word"
    if [[ $checked != "$word" && -d $checked ]]; then sysgate_hold "$checked"
    elif [[ $use == edit && -f $checked ]]; then sysgate_hold_copy "$checked"
    elif [[ ${1##*/} == cp && $at == "$#" && $at -gt 2 ]]; then
      # A backup renames the file, so cp needs its name.
      if [[ -d $checked ]] || [[ -e $checked && ! " ${*:2:$#-3}" =~ \ (-[[:alpha:]]*b|--backup) ]]; then sysgate_hold "$checked"
      else is_new_copy=1 && sysgate_hold_name "$checked"
      fi
    elif [[ $use == name || ($1 == ls || $1 == */ls) && ! -d $checked ]]; then sysgate_hold_name "$checked"
    elif [[ ${1##*/} == ch* && ! -r $checked ]]; then sysgate_hold_name "$checked"
    elif [[ -e $checked ]]; then sysgate_hold "$checked"
    else held=/proc/self/fd//absent-$at-
    fi || { sysgate_leave_rooms 2; exit 2; }
    words+=("$held${word#"$checked"}")
    [[ $held =~ ^/proc/self/fd//[^/]+(/\.)? ]] || continue
    helds+=("${BASH_REMATCH[0]}") reals+=("${checked%"${held#"${BASH_REMATCH[0]}"}"}")
  done
  if [[ $is_new_copy ]]; then
    # So cp replaces a link that appears there meanwhile, and does not write through it.
    words=("$1" -T --remove-destination "${words[@]:1}")
  elif [[ ${1##*/} == cp && $use == open && -d ${words[-1]} ]]; then
    # cp names a copy in a folder after its source.
    source=${*: -2:1}
    words[-1]+=/${source##*/}
  fi
  for at in "${!helds[@]}"; do
    real=${reals[at]//\\/\\\\}
    real=${real//'&'/'\&'} && real=${real//'|'/'\|'} && real=${real//$'\n'/\\$'\n'}
    edits+=(-e "s|${helds[at]/./[.]}|$real|g")
  done
  [[ ${1##*/} == tail ]] && edits+=(-u)
  if ((${#helds[@]} > 0)) && sysgate_prints_names "$@"; then
    { errors=$({ command "${words[@]}" 3>&- | LC_ALL=C command sed "${edits[@]}" >&3; } 2>&1); } 3>&1
  else
    { errors=$(command "${words[@]}" 2>&1 >&3 3>&-); } 3>&1
  fi
  status=$?
  sysgate_leave_rooms "$status"
  for at in "${!helds[@]}"; do errors=${errors//"${helds[at]}"/"${reals[at]}"}; done
  [[ -z $errors ]] || printf '%s\n' "$errors" >&2
  exit "$status"
)

sysgate_run() {
  { local word checked -; set +eux; } 2> /dev/null
  for word in "${@:2}"; do
    if sysgate_find_checked "$word"; then
      sysgate_run_held "$@"
      return
    fi
  done
  command "$@"
}

use=$1 is_read_only=$2 can_hold=$3 folder=$4 paths=("${@:6:$5}")
shift $((5 + $5))
sysgate_refuse_links "${paths[@]}"
[[ -z $folder || $(pwd -P)/ == "$folder"/* ]] || { sysgate_refuse "$folder"; exit 126; }
export SYSGATE_READS_ONLY=$is_read_only
if [[ $can_hold ]]; then
  for at in "${!paths[@]}"; do export "SYSGATE_CHECKED_$at=${paths[at]}"; done
fi

[[ $1 == */* ]] || hash -- "$1" 2> /dev/null || { echo "$1: command not found" >&2; exit 127; }
if [[ $use == held && $file_programs == *" ${1##*/} "* ]]; then
  sysgate_run "$@"
  exit
fi
for program in $file_programs; do
  hash "$program" 2> /dev/null || continue
  eval "$program() { sysgate_run $program \"\$@\" || return; }"
  export -f "${program?}"
done
# shellcheck disable=SC2046
export -f $(compgen -A function sysgate_)
[[ $use != held ]] || exec -- "$@"
[[ $use == changes ]] || SYSGATE_READS_ONLY=1
sysgate_run_by_name "$@"
