# shellcheck shell=bash
# What the gateway asks a host before it runs a command there.

# Prints what is at an absolute path, then the real path that it has or would have once created. Fails for a dangling
# link, and for a path through a file or a closed folder.
inspect_path() {
  local path=$1 new='' kind=absent
  until [[ -e $path ]]; do
    while [[ $path == ?*/ ]]; do path=${path%/}; done
    [[ -L $path || $path == */.. ]] && return 1
    new=/${path##*/}$new
    path=${path%/*}/
  done
  if [[ $new ]]; then [[ -d $path && -x $path ]] || return
  elif [[ -d $path ]]; then kind=directory
  else kind='file'
  fi
  echo "$kind"
  readlink -fn -- "$path" && printf %s "$new"
}

# Takes a search path and programs, and prints those that are missing.
missing_programs() {
  local PATH=$1 program found
  for program in "${@:2}"; do
    found=$program
    if [[ $program != */* ]]; then
      hash -- "$program" && found=${BASH_CMDS[$program]:-$(type -P -- "$program")}
    fi
    [[ $found == */* && -f $found && -x $found ]] || printf '%s\n' "$program"
  done
}
