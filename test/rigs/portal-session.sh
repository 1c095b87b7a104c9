#!/bin/bash
# Runs a private headless GNOME or KDE on Wayland until stdin closes, with its portals, PipeWire and AT-SPI.
# Usage: portal-session.sh GNOME|KDE. Needs HOME and XDG_RUNTIME_DIR, and a user other than root.
# When all is up it prints the session's variables as NAME=value lines, then "ready".
source "${BASH_SOURCE%/*}/session-common.sh"
export XDG_CURRENT_DESKTOP=$1 XDG_SESSION_TYPE=wayland WAYLAND_DISPLAY=wayland-test QT_QPA_PLATFORM=wayland
export LIBGL_ALWAYS_SOFTWARE=1 QT_QUICK_BACKEND=software GSETTINGS_BACKEND=keyfile

mkdir -p "$HOME/Pictures" "$HOME/.config/glib-2.0/settings"
cat >"$HOME/.config/glib-2.0/settings/keyfile" <<'SETTINGS'
[org/gnome/desktop/interface]
enable-animations=false
[org/gnome/desktop/background]
picture-uri=''
[org/gnome/shell]
welcome-dialog-last-shown-version='999'
SETTINGS

start_gnome() {
  # Or a notice that the screen cannot be locked would lie over the windows.
  mkdir -p "$HOME/.local/share/gnome-shell"
  touch "$HOME/.local/share/gnome-shell/lock-warning-shown"
  start gnome-shell --headless --wayland --no-x11 --virtual-monitor 1280x800 --wayland-display "$WAYLAND_DISPLAY"
  until_ok grep -q 'GNOME Shell started' "$XDG_RUNTIME_DIR/session.log"
  start /usr/libexec/xdg-desktop-portal-gnome
  until_ok on_bus org.freedesktop.impl.portal.desktop.gnome
}

start_kde() {
  printf '[Layout]\nLayoutList=us,de\nUse=true\n' >"$HOME/.config/kxkbrc"
  # The installed file asks for a capability to raise its priority, and does not start in a container that lacks it.
  cp /usr/bin/kwin_wayland "$XDG_RUNTIME_DIR/"
  start env -u WAYLAND_DISPLAY -u QT_QPA_PLATFORM "$XDG_RUNTIME_DIR/kwin_wayland" \
    --virtual --width 1280 --height 800 --no-lockscreen --socket "$WAYLAND_DISPLAY"
  until_ok on_bus org.kde.KWin
  until_ok test -S "$XDG_RUNTIME_DIR/$WAYLAND_DISPLAY"
  start env QML2_IMPORT_PATH="${BASH_SOURCE%/*}/qml" /usr/lib/*/libexec/xdg-desktop-portal-kde
  until_ok on_bus org.freedesktop.impl.portal.desktop.kde
}

mask_services org.gnome.Shell.{CalendarServer,Notifications,Screencast} org.freedesktop.Notifications
mask_services org.freedesktop.impl.portal.desktop.{gnome,gtk,kde}
start dbus-daemon --session --nofork --address="$DBUS_SESSION_BUS_ADDRESS"
# An empty bus stands in for the system's, so that the session cannot reach the machine's services.
export DBUS_SYSTEM_BUS_ADDRESS="unix:path=$XDG_RUNTIME_DIR/system-bus"
start dbus-daemon --session --nofork --address="$DBUS_SYSTEM_BUS_ADDRESS"
until_ok on_bus org.freedesktop.DBus
until_ok test -S "$XDG_RUNTIME_DIR/system-bus"
start /usr/libexec/at-spi-bus-launcher --launch-immediately
start pipewire
until_ok on_bus org.a11y.Bus
until_ok test -S "$XDG_RUNTIME_DIR/pipewire-0"
start wireplumber
"start_${1,,}"
start /usr/libexec/xdg-desktop-portal
until_ok on_bus org.freedesktop.portal.Desktop

env | grep -E '^(HOME|LANG|WAYLAND_DISPLAY|DBUS_\w+_BUS_ADDRESS|(XDG|GSETTINGS|GSK|GTK|GIO|QT)_\w+)='
echo ready
while read -r _; do :; done
