# Each line is an end date and its text. A file may hold a chain, and any certificate of it can end first.
describe() {
  local number facts end
  [[ -r $1 ]] || { echo closed; return; }
  for number in 1 2 3 4; do
    facts=$(awk -v wanted="$number" '/-----BEGIN CERT/ { at++ } at == wanted' <"$1" | grep . | openssl x509 -noout -enddate -subject 2>/dev/null) ||
      { [[ $number == 1 ]] && facts=$(openssl x509 -inform DER -noout -enddate -subject 2>/dev/null <"$1"); } || break
    end=$(sed -n 's/^notAfter=//p' <<<"$facts" | date -uf - '+%s %F %H:%M UTC')
    printf '%s\t%q: %s\n' "$end" "$1" "$(sed -n 's/^subject= *//p' <<<"$facts" | cut -c 1-100)"
  done
}

# certificate_expiry PATH
certificate_expiry() {
  require_gnu
  command -v openssl >/dev/null || { echo 'Certificates cannot be read, because openssl is not installed.'; exit 1; }
  local path file
  path=$(realpath -s -- "$1") || exit
  [[ -e $path ]] || { printf '%q does not exist, or its folder is closed to the user %s.\n' "$path" "$(id -un)"; exit 1; }
  {
    if [[ -f $path ]]; then
      describe "$path"
    else
      # The links in the system's store, and its bundles, are other people's authorities.
      timeout 10 find -H "$path" -maxdepth 6 \( -path '/etc/ssl/certs/*' -type l -o -name ca-trust -o -name 'ca-certificates*' \) -prune \
        -o \( -name '*.pem' -o -name '*.crt' -o -name '*.cer' -o -name '*.cert' -o -name '*.der' \) -xtype f -size -1024k -print0 2> >(tr '\n' '\0') |
        while IFS= read -rd '' file; do
          # Whatever is not a path is one of find's complaints.
          [[ $file == /* ]] || { [[ $file == *'Permission denied' ]] && echo closed; continue; }
          ((SECONDS < 30)) || { echo late; break; }
          describe "$file"
        done
    fi
    exit 0
  } | sort -n | awk -F '\t' -v now="$(date +%s)" "$CERTIFICATE_EXPIRY_AWK"
}
