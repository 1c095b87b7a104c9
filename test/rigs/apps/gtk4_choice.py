"""A GTK 4 drop-down list and one of libadwaita's rows with a list, which print each choice."""
import gi

gi.require_version('Adw', '1')
gi.require_version('Gtk', '4.0')
from gi.repository import Adw, GLib, Gtk

Adw.init()
countries = Gtk.DropDown.new_from_strings(['Chile', 'Norway', 'Peru'])
countries.update_property([Gtk.AccessibleProperty.LABEL], ['Country'])
seasons = Adw.ComboRow(title='Season', subtitle='When to go', model=Gtk.StringList.new(['Spring', 'Summer', 'Winter']))
rows = Gtk.ListBox()
for choice in countries, seasons:
    choice.connect('notify::selected', lambda chosen, _: print(chosen.get_selected_item().get_string(), flush=True))
    rows.append(choice)
Gtk.Window(title='Choice', child=rows, default_width=400).present()
GLib.MainLoop().run()
