refuse() { printf 'Cannot read %s: %s.\n' "$path" "$1"; exit 1; }

# Configs and scripts are shown only if every user of the machine could read them. Logs seldom are that open.
must_be_public() { [[ $1/ =~ ^/(etc|usr/local/(etc|s?bin))/ ]]; }

# open_file REAL-PATH: opens it as $file, or refuses it. The guards look at the open file, so a swapped link cannot
# mislead them.
open_file() {
  local folder keys
  path=$1
  [[ -f $path ]] || refuse 'it is not a regular file'
  [[ -r $path ]] || refuse "the user $(id -un) has no permission. InspectPath shows who has"
  exec 3<"$path"
  file=/proc/self/fd/3
  [[ $(readlink "$file") == "$path" ]] || refuse 'it was moved, or became a link'

  case ${path,,} in
    /etc/passwd | /etc/passwd- | /etc/default/passwd | /etc/cron.*/passwd | /etc/pam.d/* | /etc/login.defs) ;;
    *.pub | *.env.example | *.env.sample) ;;
    *shadow | *shadow[-.~]* | *passwd | *passwd[-.~]* | *password | *passwords | *.pgpass | *netrc | *secret | *secrets | \
      *.key | *_key | */id_* | *.p12 | *.pfx | *.jks | *keytab | *.env | */.env[-._]* | *token | */credentials | */userlist.txt)
      refuse 'its name is that of a key or a password file' ;;
  esac
  if must_be_public "$path"; then
    [[ $(stat -Lc %A "$file") == ???????r* ]] || refuse 'it is not open to all users'
    folder=$path
    while folder=${folder%/*} && [[ $folder ]]; do
      [[ $(stat -c %A -- "$folder") == *[xt] ]] || refuse 'its folder is not open to all users'
    done
  fi
  keys='-----BEGIN [A-Z ]*(PRIVATE KEY|Static key)|^PuTTY-User-Key-File|AGE-SECRET-KEY-|:!?([$](1|2[abxy]|5|6|y|gy|apr1|argon2id?)[$]|\{S?SHA\})'
  keys+='|^[a-z_][a-z0-9_-]*:[./0-9A-Za-z]{13}:[0-9]+:'
  grep -aqE -e "$keys" "$file" && refuse 'it holds a private key or password hashes'
  (($(head -c 1024 "$file" | tr -dc '\0' | wc -c) == 0)) || refuse 'it is not text'
}
