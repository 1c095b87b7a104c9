# What the X11 and sway sessions share. Sourced, not run.
set -eu
trap 'kill $(jobs -p) 2>/dev/null; wait' EXIT

until_ok() {
  for _ in {1..1200}; do
    "$@" >/dev/null 2>&1 && return
    sleep 0.025
  done
  echo "Gave up waiting for: $*" >&2
  cat "$XDG_RUNTIME_DIR/session.log" >&2
  exit 1
}
start() { setpriv --pdeathsig TERM "$@" >>"$XDG_RUNTIME_DIR/session.log" 2>&1 </dev/null & }
on_bus() {
  dbus-send --session --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.GetNameOwner "string:$1"
}

export LANG=C.UTF-8 GSETTINGS_BACKEND=memory GSK_RENDERER=cairo GTK_USE_PORTAL=0 GIO_USE_VFS=local
export QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1
export DBUS_SESSION_BUS_ADDRESS="unix:path=$XDG_RUNTIME_DIR/bus"
