#!/bin/sh
# SUDO_ASKPASS for a sudo inside the command. It asks supervisor.sh, which asks the gateway.

answer=${0%/*}/answer-$$
mkfifo "$answer" && exec 3<> "$answer" && echo $$ > "${0%/*}/questions" && IFS= read -r line <&3
case $line in =*) printf '%s\n' "${line#=}" ;; *) exit 1 ;; esac
