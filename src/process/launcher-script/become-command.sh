# shellcheck shell=bash
# Turns a shell whose arguments are a request's fields into that command.
# The fields are: merge, folder, stdin, variable count, pipeline, variables, words.

cd -- "$2" 2>&- || { echo "Cannot enter the working directory $2." >&2; exit 126; }
unset OLDPWD IFS
[[ -z $3 ]] || exec < <(exec 2>&-; printf %s "$3")
(( $4 == 0 )) || export -- "${@:6:$4}"
[[ $5 ]] || become_program "${@:6+$4}"
# It names its words by position alone.
eval "$5"'; exit_as_pipeline "${PIPESTATUS[@]}"'
