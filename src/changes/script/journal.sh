# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # The files that change.sh joins share their variables.
# The folder of one change, in a store that only this user can enter:
#
# - "journal": what is changed, and each step's outcome
# - "old.N": the saved copy of the journal's file number N
# - "owner.PID": a process that works on the change, for as long as it has the journal open
# - "applying", "armed", "undone": how far it has come
# - "confirm", "cancel": what the gateway asks of the guard
# - "ended.STATE": written last
#
# All but the first two are empty, so that a full disk cannot lose them.

# A plan, a journal and a report are lines of a key and a value, whose backslashes and line breaks are escaped.
# This adds each value to the array PREFIX_KEY.
take_entries() {
  local IFS=$'\n' - line value
  set -f
  for line in $2; do
    [[ $line == ?*' '* && ${line%% *} != *[!a-z_]* ]] || continue
    printf -v value %b "${line#* }"
    local -n entries=$1_${line%% *}
    entries+=("$value")
    unset -n entries
  done
}

print_entry() {
  local value=${2//\\/\\\\}
  printf '%s %s\n' "$1" "${value//$'\n'/\\n}"
}

note() { print_entry "$1" "$2" >&8; }

load_journal() {
  local text=
  unset "${!journal_@}"
  IFS= read -r -d '' text < "$1/journal"
  take_entries journal "$text"
}

is_own_folder() { [[ -d $1 && -O $1 && ! -L $1 ]]; }

# Sets "own" to the first of these folders that is this user's, or can be made.
first_own_folder() {
  for own; do
    [[ -e $own ]] || (umask 077 && mkdir -p -- "$own") 2> /dev/null
    is_own_folder "$own" && [[ -w $own ]] && return
  done
  return 1
}

find_folder() {
  for store in "${plan_store[@]}"; do
    folder=$store/$1
    is_own_folder "$store" && [[ -d $folder ]] && return
  done
  return 1
}

# Making the folder claims the ID, so a change that has been given up cannot start late.
claim_folder() {
  first_own_folder "${plan_store[@]}" || return
  store=$own folder=$own/$plan_key
  mkdir -m 700 -- "$folder"
}

become_owner() { exec 8>> "$folder/journal" && : > "$folder/owner.$$"; }

has_owner() {
  local owner
  for owner in "$folder"/owner.*; do [[ /proc/${owner##*.}/fd/8 -ef $folder/journal ]] && return; done
  return 1
}

# Sets "state" too.
has_ended() {
  for state in "$folder"/ended.*; do [[ -e $state ]] && state=${state##*.} && return; done
  return 1
}

# The store's index is the names of empty files, which sort by age: "kept.SECONDS.FRACTION.BYTES.KEY".
add_to_index() {
  local now
  printf -v now '%(%s)T.0' -1
  : > "$store/kept.${EPOCHREALTIME:-$now}.$1.$plan_key"
}

# A change that is under way, or that could not be put back, needs its copies.
can_spare_copies() { has_ended && [[ $state != stuck ]]; }

remove_old_changes() {
  local index=("$store"/kept.*) IFS=. at folder total=0 now state
  printf -v now '%(%s)T' -1
  for ((at = ${#index[@]} - 1; at >= 0; at--)); do
    # shellcheck disable=SC2086 # It is split into fields.
    set -- ${index[at]##*/}
    [[ $# == 5 && $2$4 != *[!0-9]* && $5 != *[!0-9a-z-]* ]] || continue
    total=$((total + $4 + plan_bytes_each)) folder=$store/$5
    [[ $5 && $5 != "$plan_key" ]] || continue
    if (($2 + plan_saved_seconds <= now)) || { ((total > plan_total_bytes)) && can_spare_copies; }; then
      rm -rf -- "$folder" "${index[at]}"
    fi
  done
}
