# What the desktop sessions share. Sourced, not run.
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

# The calculator would fetch currency rates from the internet. With no settings on disk, only its default can be changed.
# All of the machine's schemas go along, since the accessibility bus looks in just one folder.
if command -v glib-compile-schemas >/dev/null; then
  own_schemas=$HOME/.local/share/glib-2.0/schemas
  mkdir -p "$own_schemas"
  find /usr/share/glib-2.0/schemas -name '*.xml' -o -name '*.override' | xargs -r cp -sf -t "$own_schemas"
  printf '[org.gnome.calculator]\nrefresh-interval=0\n' >"$own_schemas/offline.gschema.override"
  glib-compile-schemas "$own_schemas" >>"$XDG_RUNTIME_DIR/session.log" 2>&1
fi

# Keeps the session bus from starting these services, where they are installed.
mask_services() {
  mkdir -p "$XDG_RUNTIME_DIR/dbus-1/services"
  for name; do
    printf '[D-BUS Service]\nName=%s\nExec=/bin/false\n' "$name" >"$XDG_RUNTIME_DIR/dbus-1/services/$name.service"
  done
}
# Any GTK 4 application would start the portals, with every desktop's backend and a FUSE mount.
mask_services org.freedesktop.portal.{Desktop,Documents}
