"""A form in GTK 3 or 4: gtk_form.py gtk3|gtk4 STATE_FILE"""
import sys

import gi

FOUR = sys.argv[1] == 'gtk4'
for library in ('Gtk', 'Gdk'):
    gi.require_version(library, '4.0' if FOUR else '3.0')
from gi.repository import Gdk, Gio, GLib, Gtk

from state import BLOCKING, record, save, state

GLib.set_prgname('form-' + sys.argv[1])
GLib.set_application_name('form-' + sys.argv[1])
Gtk.init() if FOUR else Gtk.init([])
window = Gtk.Window(title='Form ' + sys.argv[1], default_width=420)
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=4)
kept = []


def put(parent, child):
    if not FOUR:
        parent.add(child)
    elif isinstance(parent, Gtk.Box):
        parent.append(child)
    else:
        parent.set_child(child)
    return child


def named(widget, name):
    if FOUR:
        widget.update_property([Gtk.AccessibleProperty.LABEL], [name])
    else:
        widget.get_accessible().set_name(name)
    return widget


def controller(kind, widget):
    made = kind.new() if FOUR else kind.new(widget)
    widget.add_controller(made) if FOUR else kept.append(made)
    return made


def choose_file(_button):
    dialog = Gtk.FileChooserDialog(title='Choose a file', transient_for=window, modal=True)
    dialog.add_buttons('Cancel', Gtk.ResponseType.CANCEL, 'Choose', Gtk.ResponseType.ACCEPT)
    dialog.set_default_response(Gtk.ResponseType.ACCEPT)

    def answered(_dialog, response):
        if response == Gtk.ResponseType.ACCEPT:
            record(file=dialog.get_file().get_path())
        dialog.destroy()

    dialog.connect('response', answered)
    dialog.run() if BLOCKING and not FOUR else dialog.show()


export = Gio.SimpleAction(name='export')
export.connect('activate', lambda *_: record(menu='Export'))
actions = Gio.SimpleActionGroup()
actions.add_action(export)
window.insert_action_group('form', actions)
menus, file_menu = Gio.Menu(), Gio.Menu()
actions.add_action(Gio.SimpleAction(name='print'))
file_menu.append('Print', 'form.print')
file_menu.append('Export', 'form.export')
menus.append_submenu('File', file_menu)
put(window, column)
put(column, (Gtk.PopoverMenuBar if FOUR else Gtk.MenuBar).new_from_model(menus))

name = put(column, named(Gtk.Entry(), 'Name'))
name.connect('changed', lambda entry: record(name=entry.get_text()))
password = put(column, named(Gtk.PasswordEntry() if FOUR else Gtk.Entry(visibility=False), 'Password'))
password.connect('changed', lambda entry: record(password=entry.get_text()))
notes = put(column, named(Gtk.TextView(height_request=50), 'Notes'))
notes.get_buffer().connect('changed', lambda buffer: record(notes=buffer.props.text))
put(column, Gtk.CheckButton(label='Subscribe')).connect('toggled', lambda box: record(subscribed=box.get_active()))
amount = put(column, named(Gtk.SpinButton.new_with_range(0, 100, 1), 'Amount'))
amount.connect('value-changed', lambda spin: record(amount=spin.get_value()))

buttons = put(column, Gtk.Box(spacing=4))
put(buttons, Gtk.Button(label='Save')).connect('clicked', lambda _: save())
put(buttons, Gtk.Button(label='Open')).connect('clicked', choose_file)
put(buttons, Gtk.Button(label='Locked', sensitive=False))
for _ in range(2):
    put(buttons, Gtk.Button(label='Twin'))

canvas = put(column, named(Gtk.DrawingArea(height_request=80), 'Canvas'))
if not FOUR:
    canvas.add_events(Gdk.EventMask.ALL_EVENTS_MASK)
controller(Gtk.GestureDrag, canvas).connect('drag-end', lambda _, x, y: record(drag=[round(x), round(y)]))

scroller = put(column, named(Gtk.ScrolledWindow(height_request=90), 'Rows'))
rows = put(scroller, Gtk.ListBox())
for number in range(30):
    rows.insert(Gtk.Label(label=f'Row {number}'), -1)
scroller.get_vadjustment().connect('value-changed', lambda bar: record(scroll=bar.get_value()))


def pressed(keyval):
    record(keys=state['keys'][-99:] + [Gdk.keyval_name(keyval)])
    return False


if FOUR:
    keys = controller(Gtk.EventControllerKey, window)
    keys.set_propagation_phase(Gtk.PropagationPhase.CAPTURE)
    keys.connect('key-pressed', lambda _, keyval, *__: pressed(keyval))
else:
    window.connect('key-press-event', lambda _, event: pressed(event.keyval))

loop = GLib.MainLoop()
window.connect('close-request' if FOUR else 'destroy', lambda _: loop.quit())
window.present() if FOUR else window.show_all()
GLib.idle_add(record)
loop.run()
