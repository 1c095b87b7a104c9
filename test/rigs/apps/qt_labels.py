"""A Qt form whose fields have no names of their own, which prints each new value."""
import os

from PyQt5 import QtWidgets as Qt

app = Qt.QApplication(['labels-qt'])
window, group = Qt.QWidget(windowTitle='Choice'), Qt.QGroupBox('Settings')
column, grid = Qt.QVBoxLayout(window), Qt.QGridLayout(group)
find, size, case = Qt.QLineEdit(), Qt.QSpinBox(), Qt.QToolButton(checkable=True, toolTip='<p>Match <b>case</b></p>')
for row, (label, field) in enumerate([('Find:', find), ('Tab size:', size), ('Order:', Qt.QComboBox())]):
    grid.addWidget(Qt.QLabel(label), row, 0)
    grid.addWidget(field, row, 1)
for widget in group, Qt.QPushButton('Find'), case:
    column.addWidget(widget)
for signal in find.textChanged, size.valueChanged, case.toggled:
    signal.connect(lambda value: print(value, flush=True))
window.show()
os._exit(app.exec())
