"""Plays the user at a consent dialog: portal-user.py APPLICATION ROLE NAME [press]

Waits until the application shows a widget with that role and a name that ends so. With "press" it then operates the
widget through AT-SPI, or with a pointer of Mutter's if it has no action, as GNOME Shell's buttons have none.
"""
import os
import sys
import time

import pyatspi
from gi.repository import Gio, GLib

MUTTER = 'org.gnome.Mutter.RemoteDesktop'
LEFT_BUTTON = 0x110
application, role, name = sys.argv[1:4]


def find(parent):
    for widget in parent:
        if widget and widget.getState().contains(pyatspi.STATE_VISIBLE):
            if widget.getRoleName() == role and widget.name.endswith(name):
                yield widget
            yield from find(widget)


def wait():
    while True:
        for app in pyatspi.Registry.getDesktop(0):
            for widget in find(app) if app and app.name == application else ():
                return widget
        time.sleep(0.1)


def click(box):
    bus = Gio.bus_get_sync(Gio.BusType.SESSION)

    def proxy(path, interface):
        return Gio.DBusProxy.new_sync(bus, 0, None, MUTTER, path, interface, None)

    session = proxy(proxy('/org/gnome/Mutter/RemoteDesktop', MUTTER).CreateSession(), MUTTER + '.Session')
    session.Start()
    # With no shared monitor the pointer moves only by distances, so it starts from the top left corner.
    for x, y in ((-9999, -9999), (box.x + box.width / 2, box.y + box.height / 2)):
        session.NotifyPointerMotionRelative('(dd)', x, y)
        time.sleep(0.2)
    for is_down in (True, False):
        session.NotifyPointerButton('(ib)', LEFT_BUTTON, is_down)
        time.sleep(0.2)


try:
    found = wait()
except GLib.Error:
    # As a dialog closes, libatspi may take its application for gone, and never reads it again. So this starts afresh.
    os.execv(sys.executable, [sys.executable, *sys.argv])
if 'press' in sys.argv[4:]:
    if found.queryAction().nActions:
        found.queryAction().doAction(0)
    else:
        click(found.queryComponent().getExtents(pyatspi.DESKTOP_COORDS))
