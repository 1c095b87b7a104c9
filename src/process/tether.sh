# shellcheck shell=bash
# Becomes the program in "$@", and leaves a watcher in its process group. Descriptor 3 closes when the gateway lets go
# of the program or dies, even by SIGKILL. The watcher then ends the whole group, and itself last.
(
  {
    read -r -u 3 _
    trap '' TERM
    kill -TERM 0
    command -p sleep 2
    kill -KILL 0
  } &
) < /dev/null > /dev/null 2>&1
exec -- "$@" 3<&-
