#!/bin/bash
# Runs a private headless sway until stdin closes, with a session bus and AT-SPI. Needs HOME and XDG_RUNTIME_DIR.
# When all is up it prints the session's variables as NAME=value lines, then "ready".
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
export QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1 QT_QPA_PLATFORM=wayland XDG_SESSION_TYPE=wayland XDG_CURRENT_DESKTOP=sway
export DBUS_SESSION_BUS_ADDRESS="unix:path=$XDG_RUNTIME_DIR/bus"

cat >"$XDG_RUNTIME_DIR/sway.conf" <<'CONFIG'
xwayland disable
swaybg_command -
output * resolution 1280x800
for_window [title=".*"] floating enable
CONFIG
start env WLR_BACKENDS=headless WLR_RENDERER=pixman WLR_LIBINPUT_NO_DEVICES=1 sway --config "$XDG_RUNTIME_DIR/sway.conf"
export SWAYSOCK="$XDG_RUNTIME_DIR/sway-ipc.$UID.$!.sock" WAYLAND_DISPLAY=wayland-1
start dbus-daemon --session --nofork --address="$DBUS_SESSION_BUS_ADDRESS"
until_ok on_bus org.freedesktop.DBus
start /usr/libexec/at-spi-bus-launcher --launch-immediately
until_ok on_bus org.a11y.Bus
until_ok swaymsg --type get_version

env | grep -E '^(HOME|LANG|WAYLAND_DISPLAY|SWAYSOCK|DBUS_SESSION_BUS_ADDRESS|(XDG|GSETTINGS|GSK|GTK|GIO|QT)_\w+)='
echo ready
while read -r _; do :; done
