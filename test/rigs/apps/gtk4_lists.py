"""Two GTK 4 list views, of which only one fits in the window, and a long drop-down list that prints its choice."""
import gi

gi.require_version('Gtk', '4.0')
from gi.repository import GLib, Gtk


def list_of(name, count):
    rows = Gtk.SignalListItemFactory()
    rows.connect('bind', lambda _, row: row.set_child(Gtk.Label(label=row.get_item().get_string())))
    names = Gtk.StringList.new([f'{name} {number}' for number in range(count)])
    view = Gtk.ListView(model=Gtk.NoSelection(model=names), factory=rows)
    view.update_property([Gtk.AccessibleProperty.LABEL], [name])
    return Gtk.ScrolledWindow(child=view, hexpand=True)


Gtk.init()
zones = Gtk.DropDown.new_from_strings([f'Zone {number}' for number in range(215)])
zones.update_property([Gtk.AccessibleProperty.LABEL], ['Zone'])
zones.connect('notify::selected', lambda *_: print(zones.get_selected_item().get_string(), flush=True))
box = Gtk.Box()
for child in list_of('Few', 3), list_of('Many', 400), zones:
    box.append(child)
Gtk.Window(title='Choice', child=box, default_width=400, default_height=200).present()
GLib.MainLoop().run()
