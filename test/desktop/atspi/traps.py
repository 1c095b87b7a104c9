"""Widgets that are easy to read wrongly: traps.py gtk3|gtk4"""
import sys

import gi

FOUR = sys.argv[1] == 'gtk4'
gi.require_version('Gtk', '4.0' if FOUR else '3.0')
from gi.repository import GLib, Gtk

Gtk.init() if FOUR else Gtk.init([])
window = Gtk.Window(title='Traps')
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
window.set_child(column) if FOUR else window.add(column)


def put(widget, name=None, parent=column):
    parent.append(widget) if FOUR else parent.add(widget)
    if name and FOUR:
        widget.update_property([Gtk.AccessibleProperty.LABEL], [name])
    elif name:
        widget.get_accessible().set_name(name)
    return widget


put(Gtk.Entry(text='hunter2', visibility=False), 'Masked')
put(Gtk.Entry(text='hunter2', visibility=False, invisible_char='x'), 'Crossed')
put(Gtk.Entry(text='fixed', editable=False), 'Fixed')
put(Gtk.Label(label='City')).set_mnemonic_widget(put(Gtk.Entry(text='Oslo')))
put(Gtk.Button(label='Inner'), parent=put(Gtk.Box(sensitive=False)))

if not FOUR:
    store = Gtk.ListStore(str)
    for number in range(20_000):
        store.insert_with_valuesv(-1, [0], [f'Cell {number}'])
    table = Gtk.TreeView(model=store, fixed_height_mode=True)
    heading = Gtk.TreeViewColumn('Heading', Gtk.CellRendererText(), text=0)
    heading.set_sizing(Gtk.TreeViewColumnSizing.FIXED)
    table.append_column(heading)
    put(Gtk.ScrolledWindow(height_request=200)).add(table)
    table.scroll_to_cell(Gtk.TreePath(15_000), None, True, 0.5, 0)

window.present() if FOUR else window.show_all()
GLib.MainLoop().run()
