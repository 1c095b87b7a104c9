# shellcheck shell=bash
# Runs as the gateway's user, and gives sudo, su or pkexec a pipe as stdin, which the gateway opens as descriptor 5 of
# this shell. In each script $0 is the tag that tells its reports from other text on stderr.

exec 5<> <(:)
( printf '[%s started %s %s]' "$0" $$ $BASHPID >&2; exec "$@" ) < /dev/fd/5 5>&-
exit $?
