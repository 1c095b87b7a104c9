# shellcheck shell=bash
# The first process of a sandbox: it sets the limits, runs the whole pipeline and reaps orphans. When it exits, the kernel
# ends all the rest. Its arguments are the pipeline's words, and bubblewrap.ts puts these functions before it:
# set_limits, run_pipeline, which names those words by position alone, and note_leftovers.

source ../../process/launcher-script/pipeline.sh

set_limits || exit 126
unset SHLVL OLDPWD
# What is still ending after a stop was not left behind.
trap exit TERM
# The shell's own words on a program that a signal ended are not the command's output.
{ (exec 2>&3 3>&-; run_pipeline "$@"); } 3>&2 2> /dev/null
code=$?
# Nothing outside can see what the sandbox still holds.
kill -0 -1 2> /dev/null && note_leftovers >&2
exit "$code"
