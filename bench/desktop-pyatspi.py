"""For each application named on stdin, walks it with pyatspi and prints the time taken and the widgets as JSON."""
import json
import sys
import time

import pyatspi


def walk(node, is_gtk4, wanted_state, found, is_window=False):
    states = node.getState()
    if not states.contains(wanted_state):
        return
    role, interfaces = node.getRole(), node.get_interfaces()
    widget = {
        'role': pyatspi.Atspi.role_get_name(role),
        'name': node.name,
        'disabled': not states.contains(pyatspi.STATE_SENSITIVE),
        'checked': states.contains(pyatspi.STATE_CHECKED),
        'actions': [],
    }
    if 'Action' in interfaces and not (is_gtk4 and role == pyatspi.ROLE_LABEL):
        action = node.queryAction()
        widget['actions'] = [action.getName(index) for index in range(action.nActions)]
    if 'Text' in interfaces:
        text = node.queryText()
        # GTK 4 does not take -1 for the end.
        widget['text'] = text.getText(0, text.characterCount if is_gtk4 else -1)
    if 'Value' in interfaces:
        widget['value'] = node.queryValue().currentValue
    count = node.childCount
    # A snapshot needs the places of windows and containers only.
    if 'Component' in interfaces and (is_window or count):
        widget['extents'] = list(node.queryComponent().getExtents(pyatspi.WINDOW_COORDS))
    found.append(widget)
    for index in range(count):
        walk(node.getChildAtIndex(index), is_gtk4, wanted_state, found)


for line in sys.stdin:
    name, widgets, start = line.strip(), [], time.perf_counter()
    is_gtk4 = name.endswith('gtk4')
    # GTK 4 calls only windows showing, and of a page what is off screen counts too.
    wanted_state = pyatspi.STATE_VISIBLE if is_gtk4 or name == 'Firefox' else pyatspi.STATE_SHOWING
    for window in next(app for app in pyatspi.Registry.getDesktop(0) if app and app.name == name):
        walk(window, is_gtk4, wanted_state, widgets, is_window=True)
    print(json.dumps({'ms': (time.perf_counter() - start) * 1000, 'widgets': widgets}), flush=True)
