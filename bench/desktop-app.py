"""A window of 2,000 widgets: desktop-app.py gtk3|gtk4|qt. A line on stdin changes its first label."""
import sys

KIT = sys.argv[1]
COUNT, COLUMNS = 2000, 40
# Of every ten: four buttons, three labels, two check boxes and an entry.
KINDS = ['label'] * 3 + ['button'] * 4 + ['check'] * 2 + ['entry']

if KIT == 'qt':
    from PyQt5 import QtCore
    from PyQt5 import QtWidgets as Qt

    app = Qt.QApplication(['bench-qt'])
    window = Qt.QWidget(windowTitle='Bench')
    grid = Qt.QGridLayout(window)
    make = {'label': Qt.QLabel, 'button': Qt.QPushButton, 'check': Qt.QCheckBox, 'entry': Qt.QLineEdit}
    place = grid.addWidget
else:
    import gi

    gi.require_version('Gtk', KIT[-1] + '.0')
    from gi.repository import GLib, Gtk

    GLib.set_prgname('bench-' + KIT)
    GLib.set_application_name('bench-' + KIT)
    Gtk.init() if KIT == 'gtk4' else Gtk.init([])
    grid = Gtk.Grid()
    window = Gtk.Window(title='Bench', child=grid)
    make = {
        'label': lambda text: Gtk.Label(label=text),
        'button': lambda text: Gtk.Button(label=text),
        'check': lambda text: Gtk.CheckButton(label=text),
        'entry': lambda text: Gtk.Entry(text=text, width_chars=5),
    }
    place = lambda widget, row, column: grid.attach(widget, column, row, 1, 1)

widgets = [make[KINDS[number % 10]](f'w{number}') for number in range(COUNT)]
for number, widget in enumerate(widgets):
    place(widget, *divmod(number, COLUMNS))


def change(*_):
    (widgets[0].setText if KIT == 'qt' else widgets[0].set_text)(sys.stdin.readline().strip())
    return True


if KIT == 'qt':
    notifier = QtCore.QSocketNotifier(0, QtCore.QSocketNotifier.Read)
    notifier.activated.connect(change)
    window.show()
    app.exec()
else:
    GLib.io_add_watch(0, GLib.PRIORITY_DEFAULT, GLib.IO_IN, change)
    window.present() if KIT == 'gtk4' else window.show_all()
    GLib.MainLoop().run()
