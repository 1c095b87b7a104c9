#!/bin/bash
# Runs a private headless sway until stdin closes, with a session bus and AT-SPI. Needs HOME and XDG_RUNTIME_DIR.
# When all is up it prints the session's variables as NAME=value lines, then "ready".
source "${BASH_SOURCE%/*}/session-common.sh"
export QT_QPA_PLATFORM=wayland XDG_SESSION_TYPE=wayland XDG_CURRENT_DESKTOP=sway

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
