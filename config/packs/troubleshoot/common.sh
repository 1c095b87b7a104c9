set +e # These tools read what they can, and say what they could not.
export LC_ALL=C

has_gnu() { find / -maxdepth 0 -printf '' 2>/dev/null; }

require_gnu() {
  has_gnu && return
  echo "This tool needs GNU's find and coreutils, and this machine has others, such as busybox's."
  exit 1
}

has() { command -v "$1" >/dev/null; }
