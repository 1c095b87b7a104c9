#!/bin/bash
# Runs a private X11 desktop until stdin closes: Xvfb, a session bus, AT-SPI, openbox and dunst.
# Needs HOME and XDG_RUNTIME_DIR. Uses the bus at $XDG_RUNTIME_DIR/bus if there is one, as under a systemd user manager.
# When all is up it prints the session's variables as NAME=value lines, then "ready".
source "${BASH_SOURCE%/*}/session-common.sh"
export XDG_SESSION_TYPE=x11

start Xvfb -displayfd 3 -screen 0 1280x800x24 -nolisten tcp -noreset 3>"$XDG_RUNTIME_DIR/display"
until_ok grep -q . "$XDG_RUNTIME_DIR/display"
DISPLAY=":$(<"$XDG_RUNTIME_DIR/display")"
export DISPLAY

[ -S "$XDG_RUNTIME_DIR/bus" ] || start dbus-daemon --session --nofork --address="$DBUS_SESSION_BUS_ADDRESS"
until_ok on_bus org.freedesktop.DBus
start /usr/libexec/at-spi-bus-launcher --launch-immediately
start openbox --startup "touch $XDG_RUNTIME_DIR/openbox-ready"
printf '[global]\nmarkup = full\nhistory_length = 200\nstack_duplicates = false\n' >"$XDG_RUNTIME_DIR/dunstrc"
start dunst -config "$XDG_RUNTIME_DIR/dunstrc"
until_ok on_bus org.a11y.Bus
until_ok on_bus org.freedesktop.Notifications
until_ok test -e "$XDG_RUNTIME_DIR/openbox-ready"

env | grep -E '^(HOME|LANG|DISPLAY|DBUS_SESSION_BUS_ADDRESS|(XDG|GSETTINGS|GSK|GTK|GIO|QT)_\w+)='
echo ready
while read -r _; do :; done
