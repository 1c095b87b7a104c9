"""Prints the visible widgets of a process as JSON, read through AT-SPI. Usage: x11-widgets.py PID"""

import json
import sys

import pyatspi


def describe(widget):
    interfaces = pyatspi.listInterfaces(widget)
    return {
        "role": widget.getRoleName(),
        "name": widget.name,
        "text": widget.queryText().getText(0, -1) if "Text" in interfaces else "",
        "box": list(widget.queryComponent().getExtents(pyatspi.DESKTOP_COORDS)) if "Component" in interfaces else None,
    }


def walk(parent):
    for widget in parent:
        if widget and widget.getState().contains(pyatspi.STATE_VISIBLE):
            yield describe(widget)
            yield from walk(widget)


applications = [app for app in pyatspi.Registry.getDesktop(0) if app and app.get_process_id() == int(sys.argv[1])]
print(json.dumps([widget for app in applications for widget in walk(app)]))
