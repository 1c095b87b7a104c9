# read_system_file PATH [LINE]
read_system_file() {
  local path first=$2 file total from
  open_file "$1"
  [[ -s $file ]] || { echo '[The file is empty.]'; exit; }
  total=$(grep -ac '' "$file")
  if [[ -z $first ]]; then
    first=1
    [[ $path == /var/log/* || $path == *.log ]] && first=$((total > 15 ? total - 14 : 1))
  fi
  ((first <= total)) || refuse "it has only $total lines"
  # The masker starts well before the page, which may begin inside a secret of several lines.
  from=$((first > 5000 ? first - 5000 : 1))
  sed -n "$from,$((first + 199))p; $((first + 199))q" "$file" | mask | tail -n "+$((first - from + 1))" |
    awk -v first="$first" -v total="$total" "$FILE_PAGE_AWK"
}
