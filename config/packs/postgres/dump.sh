# dump_database NAME: the file gets its name only when it is whole, so a failed dump cannot be taken for a backup.
dump_database() {
  umask 077
  [[ -w /var/backups/pg ]] || { echo "The user $(id -un) cannot write /var/backups/pg. Create it for that user, and list it under the profile's write."; exit 1; }
  draft=$(mktemp /var/backups/pg/.draft-XXXXXX)
  trap 'rm -f -- "$draft"' EXIT
  PGDATABASE=$1 pg_dump -w --format=custom >"$draft"
  file=/var/backups/pg/$1-$(date -u +%Y%m%dT%H%M%SZ).dump
  mv --backup=numbered -- "$draft" "$file"
  stat -c 'Wrote %n (%s bytes).' -- "$file"
}
