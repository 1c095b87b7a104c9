# shellcheck shell=bash
# Runs a program with paths that have passed their check. Arguments: how many paths, the paths, the program's words.
#
# Whoever can write to a folder on the way can swap in a link after the check. So the common file programs become
# functions, which open the path, ask the kernel where that led, and give the program the descriptor instead.
# The functions are exported, and so must work under any options of the script that calls them.

sysgate_refuse() {
  echo "$1 was moved or became a link after it was checked, so it was not used. Call again." >&2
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

# Sets "use" to what the program does with a path among these arguments: it opens it, creates it, works on its name,
# or must have the path as it is.
sysgate_find_use() {
  use=open
  case "${1##*/} ${*:2} " in
    'tail '*-F* | 'tail '*--follow=name* | *grep\ *--include* | *grep\ *--exclude* | 'cp '*--parents*) use=as-is ;;
    'rm '* | 'rmdir '* | 'mkdir '* | 'unlink '* | 'mv '*) use=name ;;
    'tee '*) use=create ;;
  esac
  # With these options a program replaces the file, or would take a descriptor's name for a link.
  case ${1##*/} in
    sed) by_name='-[[:alpha:]]*i|--in-place' ;;
    cp | chown | chgrp) by_name='-[[:alpha:]]*[hRraPdlbs]|--(no-deref|recursive|archive|backup|link|symbolic)' ;;
    *) return ;;
  esac
  [[ " ${*:2}" =~ \ ($by_name) ]] && use=name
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
    cat | zcat | tac | base64 | sort | uniq | cut | od | xxd | sed | tee) return 1 ;;
    head | tail) [[ ! " ${*:2:$#-2}" =~ ^(\ (-[ncfq]|-[nc]?\+?[0-9]+|\+?[0-9]+|--))*\ ?$ ]] ;;
  esac
}

# Runs the program on held paths, and puts the real ones back into what it prints.
sysgate_run_held() (
  trap - ERR
  set -o pipefail
  words=("$1") helds=() reals=() edits=() is_new_copy=
  sysgate_find_use "$@"
  for ((at = 2; at <= $#; at++)); do
    word=${!at}
    if [[ $use == as-is ]] || ! sysgate_find_checked "$word" || sysgate_is_text "${@:1:at-1}"; then
      words+=("$word")
      continue
    fi
    is_output=
    [[ ${1##*/} == sort && ${*:at-1:1} == -o || ${1##*/} == uniq && $at == "$#" && (-e ${*:at-1:1} || ${*:at-1:1} == -) && $at -gt 2 ]] && is_output=1
    [[ ($use == create || $is_output) && $checked == "$word" ]] && sysgate_create "$word"
    if [[ $checked != "$word" && -d $checked ]]; then sysgate_hold "$checked"
    elif [[ $use == name || ($1 == ls || $1 == */ls) && ! -d $checked ]]; then sysgate_hold_name "$checked"
    elif [[ ${1##*/} == ch* && ! -r $checked ]]; then sysgate_hold_name "$checked"
    elif [[ -e $checked ]]; then sysgate_hold "$checked"
    elif [[ ${1##*/} == cp && $at == "$#" && $at -gt 2 ]]; then is_new_copy=1 && sysgate_hold_name "$checked"
    else held=/proc/self/fd//absent-$at-
    fi || exit 2
    words+=("$held${word#"$checked"}")
    [[ $held =~ ^/proc/self/fd//[^/]+(/\.)? ]] || continue
    helds+=("${BASH_REMATCH[0]}") reals+=("${checked%"${held#"${BASH_REMATCH[0]}"}"}")
  done
  # cp names a copy in a folder after its source.
  if [[ ${1##*/} == cp && $use == open && ${#helds[@]} -gt 0 ]]; then
    if [[ " ${*:2:$#-3}" =~ ^(\ -[-fpv]*)*\ ?$ ]]; then
      source=${*: -2:1}
      if [[ $is_new_copy ]]; then
        # So cp replaces a link that appears there meanwhile, and does not write through it.
        words=("$1" -T --remove-destination "${words[@]:1}")
      elif [[ -d ${words[-1]} ]]; then words[-1]+=/${source##*/}
      fi
    else
      words=("$@")
    fi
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

file_programs=' cat zcat tac head tail grep egrep fgrep zgrep sed awk gawk mawk jq sort uniq cut wc od xxd base64 cmp diff ls '
file_programs+='md5sum sha1sum sha256sum sha512sum tee cp mv rm rmdir mkdir unlink chmod chown chgrp '
# Each needs a descriptor of its own.
most_held=64

count=$1
shift
for ((at = 1; at <= count; at++)); do
  path=$1
  while [[ $path ]]; do
    [[ -L $path ]] && { sysgate_refuse "$1"; exit 126; }
    path=${path%/*}
  done
  ((count > most_held)) || export "SYSGATE_CHECKED_$at=$1"
  shift
done

[[ $1 == */* ]] || hash -- "$1" 2> /dev/null || { echo "$1: command not found" >&2; exit 127; }
if [[ $file_programs == *" ${1##*/} "* ]]; then
  sysgate_run "$@"
  exit
fi
for program in $file_programs; do
  hash "$program" 2> /dev/null || continue
  eval "$program() { sysgate_run $program \"\$@\" || return; }"
  export -f "${program?}"
done
export -f sysgate_{refuse,find_checked,is_at,hold,hold_name,create,to_open,opened,find_use,is_text,prints_names,run_held,run}
exec -- "$@"
