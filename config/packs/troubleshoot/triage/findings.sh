# A check prints findings as lines of three tab-separated fields: a rank, the finding, and the call to make next.
finding() { local text=${2//[[:cntrl:]]/ } next=${3//[[:cntrl:]]/ }; printf '%s\t%s\t%s\n' "$1" "${text:0:700}" "$next"; }
critical() { finding 1 "$@"; }
warning() { finding 2 "$@"; }
note() { finding 3 "$@"; }
unseen() { finding 4 "$1"; }
mib() { echo "$((10#0${1//[^0-9]/} / 1024)) MiB"; }
journal() { timeout 10 journalctl --quiet --no-pager --no-hostname "$@"; }
process() { echo "$(<"/proc/$1/comm") (PID $1)"; }
details() { echo "ProcessDetails {\"pid\":$1}"; }
# Since systemd 254, --since with --lines gives the newest entries, and before it the oldest. --reverse always does.
newest() { journal --reverse --since="$1" "${@:2}"; }
