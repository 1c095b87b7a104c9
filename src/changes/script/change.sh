# shellcheck shell=bash
# shellcheck disable=SC2154 # The plan sets the variables that start with "plan_".
# Makes a change on the machine that has its files, or reports on one. It needs bash, flock, setsid, and a few of
# coreutils' or busybox's programs. ../plan.ts writes its stdin: the plan's size, the plan, and then a file's content.
#
#   make ─► lock ─► same preview? ─► save ─► do ─┐
#               └─► guard ─────────────────────────┴─► check ─► apply ─► verify ─► new login, on a host ─► made
#                     └─ on a failure, or if "make" dies: restore ─► undo ─► apply ─► verify ─► put back
#
# The guard has a session of its own, so it outlives a gateway, a link and a cancellation.
#
# Descriptors: 4 is for a pause or an answer, 5 and 6 lead from and to the guard, 8 is the journal, and 9 the lock.

LC_ALL=C
unset OLDPWD SHLVL

source ../../process/launcher-script/pipeline.sh
source ./journal.sh
source ./steps.sh
source ./files.sh
source ./make.sh
source ./guard.sh

read -r plan_size && read -r -N "$plan_size" plan || exit 125
take_entries plan "$plan"

case $1 in
  gate) pass_gate && run_command ;;
  make) make_change ;;
  guard) guard ;;
  report) report ;;
  read) print_file "$plan_file" ;;
esac
code=$?
# This has bash reap the process that wrote its stdin. A launcher in whose group anything is left is not used again.
kill -s CHLD $$
exit "$code"
