# shellcheck shell=bash disable=SC2154
# For a program that opens a checked path by its name. hold.sh follows this text, and has the functions that it lacks.
#
# A swap changes the times of the folder and of the entry in it. So these are noted before the program starts, and
# compared before each piece of its output is let through. That cannot take back a write, so a program that may write
# does not start where another account could make the swap.

# Sets "now" to what stat says of each of "steps": the mode and owners, "|", which file it is, "|", and its times.
sysgate_stamp() {
  local line name=
  now=()
  while IFS= read -r line; do
    name+=${line%% //*}
    [[ $line == *' //'* ]] || { name+=$'\n'; continue; }
    now[$name]=${line#* //} name=
  done < <(PATH=$tools stat -c '%n //%f %u %U %G|%d %i %w|%h %s %y|%z' -- / "${!steps[@]}" 2> /dev/null)
}

# Root, the command's own account, and the owner of "/", as whom root appears in a user namespace.
sysgate_is_trusted() {
  local owner=${1#* } system=${now[/]#* }
  [[ " 0 $EUID ${system%% *} " == *" ${owner%% *} "* ]]
}

# Whether another account can put something else at this path.
sysgate_is_open_to_others() {
  local folder=${1%/*} facts mode group_is_owner=
  folder=${folder:-/}
  facts=${now[$folder]%%|*}
  # The workers of an install share the scratch space on purpose.
  [[ $facts && $facts != *' sysgate-scratch' ]] || return 1
  sysgate_is_trusted "$facts" || return 0
  mode=$((16#${facts%% *}))
  ((mode & 022)) || return 1
  # An ACL, which ls marks with "+", can open a folder that seems to be open only to its owner's own group.
  [[ $facts == *" ${facts##* } ${facts##* }" && $(PATH=$tools command ls -ld -- "$folder") != ??????????+* ]] && group_is_owner=1
  [[ $group_is_owner ]] && ((!(mode & 002))) && return 1
  ((mode & 01000)) || return 0
  # In a folder such as /tmp, others can replace only what is theirs, and the kernel may refuse to follow their links.
  if [[ ${now[$1]} ]]; then ! sysgate_is_trusted "${now[$1]}"
  else [[ ${steps[$1]} != last || $(< /proc/sys/fs/protected_symlinks) != 1 ]]
  fi
}

# The program itself may have changed the entry, or made a link where there was nothing. A swapper's link comes and goes.
sysgate_shows_link() {
  local look links=0 looks=12
  [[ ${now[$1]} == a* ]] && links=1
  for ((look = 1; look < looks; look++)); do
    [[ -L $1 ]] && links=$((links + 1))
    PATH=$tools sleep 0.002
  done
  ((links > 0)) && [[ ${before[$1]} || $links != "$looks" ]]
}

# Of an entry that was moved away and back, only the last of its times differs.
sysgate_is_back() { [[ ${now[$1]} && ${now[$1]%|*} == "${before[$1]%|*}" ]]; }

sysgate_was_swapped() {
  local folder=${1%/*} was=${before[$1]} is=${now[$1]}
  [[ ${now[${folder:-/}]} != "${before[${folder:-/}]}" && (-z $is || $is != "$was") ]] || return 1
  # Another account could make a swap look like any other change.
  [[ ${open[$1]} ]] && return
  sysgate_is_back "$1" && return
  [[ $SYSGATE_READS_ONLY && (-z $is || ${is%|*|*} != "${was%|*|*}") ]] && return
  sysgate_shows_link "$1" || { [[ -z $is ]] && (sysgate_stamp; sysgate_is_back "$1"); }
}

# Fails, and says so, if a name was swapped since the last look.
sysgate_look_again() {
  local step
  sysgate_stamp
  for step in "${!steps[@]}"; do
    sysgate_was_swapped "$step" || continue
    echo "$step was moved or became a link while the command ran, so its output is withheld." >&2
    return 1
  done
  for step in "${!steps[@]}"; do before[$step]=${now[$step]}; done
  before[/]=${now[/]}
}

# Copies its input, whose first line is the program's process ID. A variable can hold no NUL, hence the base64.
sysgate_relay() {
  local pid first rest status is_withheld=
  trap '' TERM
  LC_ALL=C PATH=$tools
  read -r pid
  while :; do
    IFS= read -r -d '' -n 1 -t 1 first
    status=$?
    if [[ $status != 0 && -z $first ]]; then
      # What the program has left running may keep the pipe open.
      if [[ $status != 1 && -d /proc/$pid ]]; then continue; else break; fi
    fi
    rest=
    read -rt 0 && rest=$(dd bs=65536 count=1 2> /dev/null | command base64)
    [[ -z $is_withheld ]] && sysgate_look_again || is_withheld=1
    [[ $is_withheld ]] && continue
    if [[ $first ]]; then printf %s "$first"; else printf '\0'; fi
    [[ -z $rest ]] || printf '%s\n' "$rest" | command base64 -d || exit 0
  done
  [[ -z $is_withheld ]] && sysgate_look_again
}

sysgate_exit_as_relayed() { exit $(($2 ? 126 : $1)); }

# Runs the program in its arguments, which gets the paths in "paths" by name, and exits.
sysgate_run_by_name() {
  local -A steps=() now=() before=() open=()
  local path step who fix tools=/usr/bin:/bin:/run/current-system/sw/bin:$PATH
  for path in "${paths[@]}"; do steps[$path]=last; done
  for step in "${paths[@]}"; do
    while step=${step%/*} && [[ $step ]]; do steps[$step]=folder; done
  done
  sysgate_stamp
  [[ ${now[/]} ]] || { echo 'A checked path needs stat, which was not found. Install coreutils.' >&2; exit 126; }
  before[/]=${now[/]}
  for step in "${!steps[@]}"; do
    before[$step]=${now[$step]}
    if sysgate_is_open_to_others "$step"; then
      who='another account' fix="run the tool as the owner of ${step%/*}/"
    elif [[ $SYSGATE_OPEN_FOLDERS && $'\n'$SYSGATE_OPEN_FOLDERS$'\n' == *$'\n'"${step%/*}"$'\n'* ]]; then
      who='a tool of another profile' fix="give this tool the profile that may write to ${step%/*}/"
    else
      continue
    fi
    open[$step]=1
    [[ $SYSGATE_READS_ONLY ]] && continue
    echo "Refused: $who could swap $step for a link, and the command would open it by name." \
      'In the config, pass it as "< {{file}}", "> {{file}}" or "cd {{folder}}", or set "readOnly: true" if the tool changes' \
      "nothing, or $fix." >&2
    exit 126
  done
  # A file system's clock goes in steps, and a swap within the step of the first look would not show.
  ((${#open[@]} == 0)) || PATH=$tools sleep 0.02
  sysgate_refuse_links "${paths[@]}"

  # This shell waits for a program that is told to stop, and keeps its own words about the signal to itself.
  trap : TERM
  exec 43>&2 2> /dev/null
  if [[ /dev/fd/1 -ef /dev/fd/43 ]]; then
    { echo "$BASHPID"; exec -- "$@" 2>&1 43>&-; } | sysgate_relay 2>&43
  else
    {
      trap : TERM
      { echo "$BASHPID"; echo "$BASHPID" >&42; exec -- "$@" 2>&1 >&42 42>&- 43>&-; } | sysgate_relay >&43 42>&-
      sysgate_exit_as_relayed "${PIPESTATUS[@]}"
    } 42>&1 | sysgate_relay 2>&43
  fi
  sysgate_exit_as_relayed "${PIPESTATUS[@]}"
}
