"""The state of a form, which it writes to a file for the test to check."""
import json
import os
import sys

# Whether the file chooser runs a loop of its own inside the button's handler, as many applications have it.
BLOCKING = 'FORM_BLOCKING' in os.environ
state = {'name': '', 'notes': '', 'password': '', 'subscribed': False, 'amount': 0, 'scroll': 0, 'keys': []}


def record(**changes):
    state.update(changes)
    path = sys.argv[2]
    with open(path + '.new', 'w', encoding='utf-8') as file:
        json.dump(state, file)
    os.replace(path + '.new', path)


def save():
    record(saved={key: state[key] for key in ('name', 'notes', 'subscribed')})
