export LC_ALL=C

refuse() { echo "$1 Nothing was changed." >&2; exit 1; }

unit_of() { grep -soE '[^/]+\.(service|scope)' "/proc/$1/cgroup" | tail -n 1 | grep . || echo 'no unit'; }

# Words the bytes in its input, so roughly that a file which grows keeps its size while a person decides.
rough_size() {
  awk '{ mib = $1 / 1048576; print (mib >= 10240 ? "over 10 GiB" : mib >= 1024 ? "1 to 10 GiB" : mib >= 100 ? "100 MiB to 1 GiB" : "under 100 MiB") }'
}
