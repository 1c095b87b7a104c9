# shellcheck shell=bash
# The first thing to run as the target user. It drops whatever is left of a password, and then waits for the
# supervisor's text: if that never comes, nothing runs. It is short because the system's log quotes it.

printf %s "[$0 ready]" >&2; read -rd "" _ && read -rd "" _s && eval "$_s"
