"""A label and a field, which SIGUSR1 gives a new text and turns into a password field: changing.py gtk4|qt"""
import signal
import sys

if sys.argv[1] == 'qt':
    from PyQt5 import QtCore
    from PyQt5 import QtWidgets as Qt

    app = Qt.QApplication(['changing'])
    window = Qt.QWidget()
    label, field = Qt.QLabel('before'), Qt.QLineEdit('hunter2')
    column = Qt.QVBoxLayout(window)
    column.addWidget(label)
    column.addWidget(field)
    signal.signal(signal.SIGUSR1, lambda *_: (field.setEchoMode(field.Password), label.setText('after')))
    # Python handles a signal only when some of its code runs.
    timer = QtCore.QTimer(interval=50, timeout=lambda: None)
    timer.start()
    window.show()
    app.exec()
else:
    import gi

    gi.require_version('Gtk', '4.0')
    from gi.repository import GLib, Gtk

    Gtk.init()
    label, field = Gtk.Label(label='before'), Gtk.Entry(text='hunter2')
    column = Gtk.Box()
    column.append(label)
    column.append(field)
    GLib.unix_signal_add(0, signal.SIGUSR1, lambda: field.set_visibility(False) or label.set_text('after'))
    window = Gtk.Window(child=column)
    window.present()
    GLib.MainLoop().run()
