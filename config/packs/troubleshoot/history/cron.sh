# An admin's own jobs come first.
cron_jobs() {
  local file
  for file in /var/spool/cron/{crontabs/,tabs/,}* /etc/cron.d/* /etc/crontab; do
    [[ -f $file && -r $file ]] && awk "$CRON_JOBS_AWK" "$file"
  done
}

is_cron_running() { grep -qsxE 'cron|crond' /proc/[0-9]*/comm; }

# why_ignored FILE: why cron passes over a file in one of its folders in /etc.
why_ignored() {
  [[ $1 == /etc/cron.*/* && $1 != *.dpkg-* ]] || return
  if [[ -e /etc/debian_version && ${1##*/} == *.* ]]; then echo 'its name has a dot'
  elif [[ $1 != /etc/cron.d/* ]]; then [[ $(stat -Lc %A -- "$1") != *x* ]] && echo 'it is not executable'
  elif [[ $(find -L "$1" ! -user root -o -perm /022) ]]; then echo "it is not root's, or others may write it"
  else [[ $(tail -c 1 -- "$1") ]] && echo 'its last line has no newline'; fi
}

# program_of PATH COMMAND: the first program that a job runs.
program_of() {
  local word
  read -r word _ <<<"$(sed -E 's/^cd [^;&]+(;|&&) *//; s/^([A-Za-z_]+=[^ ]* +)*//; s,^(/usr)?(/bin/)?(ba)?sh +/,/,' <<<"$2")"
  [[ $word =~ ^[A-Za-z0-9_/][A-Za-z0-9_./+-]*$ && ! $(type -t -- "$word") =~ builtin|keyword ]] || return
  [[ $word == /* ]] && echo "$word" && return
  [[ $word != */* ]] && { PATH=$1 type -P -- "$word" || echo "$word"; }
}

# job_fault USER PATH COMMAND: why the job cannot work, as far as that shows without running it.
job_fault() {
  local program mode output
  id -- "$1" >/dev/null 2>&1 || { echo "there is no user $1 (the sixth field must name one)"; return; }
  [[ $3 =~ \$\([^\)]*[^\\]%|\`[^\`]*[^\\]% ]] && { echo 'cron ends a command at a % that has no backslash before it'; return; }
  if [[ $3 =~ \>\ *(/[A-Za-z0-9_./-]+)/ ]]; then
    output=${BASH_REMATCH[1]}
    [[ $(stat -- "$output" 2>&1) == *'No such file'* ]] && { echo "its output goes to $output, which does not exist"; return; }
  fi
  program=$(program_of "$2" "$3") || return
  [[ $program == /* ]] || { echo "$program is not on cron's PATH, $2"; return; }
  mode=$(stat -Lc '%A %U %G' -- "$program" 2>&1) || { [[ $mode == *'No such file'* ]] && echo "$program does not exist"; return; }
  [[ $3 == *sh\ "$program"* ]] && return 1
  if [[ ${mode:0:10} != *[xs]* ]]; then echo "$program is not executable"
  elif [[ $1 != root && $mode == ?????????-\ root\ root ]]; then echo "$1 may not run $program"
  else [[ $(head -c 200 -- "$program" | tr -d '\0' | head -n 1) == '#!'*$'\r' ]] && echo "$program has Windows line ends"; fi
}
