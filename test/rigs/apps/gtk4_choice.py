"""A GTK 4 drop-down list, which prints each choice."""
import gi

gi.require_version('Gtk', '4.0')
from gi.repository import GLib, Gtk

Gtk.init()
countries = Gtk.DropDown.new_from_strings(['Chile', 'Norway', 'Peru'])
countries.update_property([Gtk.AccessibleProperty.LABEL], ['Country'])
countries.connect('notify::selected', lambda *_: print(countries.get_selected_item().get_string(), flush=True))
Gtk.Window(title='Choice', child=countries).present()
GLib.MainLoop().run()
