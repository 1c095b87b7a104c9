# shellcheck shell=sh
# shellcheck disable=SC2154 # See below for what sets them.
# Stands first in the command's PATH as "sudo", where that is sudo-rs, which asks through SUDO_ASKPASS only with -A.
# It refuses -A beside -S or -n, so a call that has one of those passes as it is. supervisor.sh sets $sudo.

for word; do
  case $word in
    --stdin | --non-interactive | --askpass) exec "$sudo" "$@" ;;
    --) break ;;
    --*) ;;
    -*[SnA]*) exec "$sudo" "$@" ;;
    -*) ;;
    *) break ;;
  esac
done
exec "$sudo" -A "$@"
