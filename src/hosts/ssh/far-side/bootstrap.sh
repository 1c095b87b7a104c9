# shellcheck shell=bash
# shellcheck disable=SC2154 # See below for what sets them.
# What the first bash reads from stdin. It becomes a second one, with no environment and a session of its own, which
# reads the launcher in one piece. launcher.ts sets script_bytes, which is its size.

{
  (( BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404 )) || { echo "sysgate: old bash $BASH_VERSION" >&2; exit 1; }
  read -r stat < /proc/$$/stat || { echo 'sysgate: no /proc' >&2; exit 1; }
  # shellcheck disable=SC2086 # It is split into fields.
  set -- ${stat##*') '}
  if [[ $4 == "$$" ]]; then set --; else set -- setsid; fi
  exec -c "$@" "$BASH" --norc --noprofile \
    -c "IFS= read -r -N $script_bytes script && eval \"\$script\"" sysgate-launcher \
    "$TMPDIR" "$USER" "$HOME" "$SHELL" "$PATH"
}
