"""A form in Qt: qt_form.py qt STATE_FILE"""
import os

from PyQt5 import QtCore, QtGui
from PyQt5 import QtWidgets as Qt

from state import BLOCKING, record, save, state


class Canvas(Qt.QFrame):
    def mousePressEvent(self, event):
        self.start = event.pos()

    def mouseReleaseEvent(self, event):
        moved = event.pos() - self.start
        record(drag=[moved.x(), moved.y()])


class Keys(QtCore.QObject):
    def eventFilter(self, target, event):
        if event.type() == QtCore.QEvent.KeyPress and isinstance(target, QtGui.QWindow):
            record(keys=state['keys'][-99:] + [event.text() or QtGui.QKeySequence(event.key()).toString()])
        return False


app = Qt.QApplication(['form-qt'])
keys = Keys()
app.installEventFilter(keys)
window = Qt.QMainWindow(windowTitle='Form qt')
window.setCentralWidget(Qt.QWidget())
column = Qt.QVBoxLayout(window.centralWidget())
window.menuBar().addMenu('File').addAction('Export', lambda: record(menu='Export'))


def put(widget, parent=column):
    parent.addWidget(widget)
    return widget


def choose_file():
    dialog = Qt.QFileDialog(window, 'Choose a file')
    dialog.setOption(Qt.QFileDialog.DontUseNativeDialog)
    dialog.setLabelText(Qt.QFileDialog.Accept, 'Choose')
    dialog.fileSelected.connect(lambda path: record(file=path))
    dialog.exec() if BLOCKING else dialog.open()


put(Qt.QLineEdit(accessibleName='Name')).textChanged.connect(lambda text: record(name=text))
password = put(Qt.QLineEdit(accessibleName='Password', echoMode=Qt.QLineEdit.Password))
password.textChanged.connect(lambda text: record(password=text))
notes = put(Qt.QPlainTextEdit(accessibleName='Notes', maximumHeight=60))
notes.textChanged.connect(lambda: record(notes=notes.toPlainText()))
put(Qt.QCheckBox('Subscribe')).toggled.connect(lambda checked: record(subscribed=checked))
put(Qt.QSpinBox(accessibleName='Amount', maximum=100)).valueChanged.connect(lambda value: record(amount=value))

buttons = Qt.QHBoxLayout()
column.addLayout(buttons)
put(Qt.QPushButton('Save'), buttons).clicked.connect(save)
put(Qt.QPushButton('Open'), buttons).clicked.connect(choose_file)
put(Qt.QPushButton('Locked', enabled=False), buttons)
for _ in range(2):
    put(Qt.QPushButton('Twin'), buttons)

put(Canvas(accessibleName='Canvas', minimumHeight=80))
rows = put(Qt.QListWidget(accessibleName='Rows', maximumHeight=90))
rows.addItems(f'Row {number}' for number in range(30))
rows.verticalScrollBar().valueChanged.connect(lambda value: record(scroll=value))

window.show()
QtCore.QTimer.singleShot(0, record)
# PyQt can crash while the interpreter tears its objects down.
os._exit(app.exec())
