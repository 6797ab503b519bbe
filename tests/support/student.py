"""Using Build with the mouse and the keyboard."""

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QWidget

from tests.support.mouse import drag, pick

LEFT = Qt.MouseButton.LeftButton


class Student:
    """Uses the editor with the mouse and the keyboard."""

    def __init__(self, window, settle):
        self.window, self.session = window, window.session
        self.editor = window.show_view("editor")
        self.network, self.patterns = self.editor.network, self.editor.patterns
        self.settle, self.wait = settle, lambda: settle(window)
        self.wait()

    @property
    def spec(self):
        return self.session.project.spec

    def undo_and_redo(self, states):
        """Go back through the projects that some edits gave, and forward again."""
        for action, expected in (("undo", states[-2::-1]), ("redo", states[1:])):
            for state in expected:
                self.press(action)
                assert self.session.project == state

    def turn_to(self, page):
        QTest.mouseClick(self.editor.tabs[page], LEFT)
        self.wait()

    def at(self, layer):
        return self.network.canvas.arrangement()[0].places[layer].grid.rect.center().toPoint()

    def drag(self, widget, start, stop):
        drag(widget, start, stop)
        self.wait()

    def click(self, layer):
        self.drag(self.network.canvas, self.at(layer), self.at(layer))

    def connect(self, sender, receiver):
        self.drag(self.network.canvas, self.at(sender), self.at(receiver))

    def add(self, role):
        next(each for each in self.network.add.menu().actions() if each.text() == role).trigger()
        self.wait()

    def type(self, line, text):
        line.selectAll()
        QTest.keyClicks(line, text)
        QTest.keyClick(line, Qt.Key.Key_Return)
        self.wait()

    def choose(self, box, text):
        pick(box, text)
        self.wait()

    def paint(self, layer, first, last=None):
        self.patterns.canvas.repaint()
        grid = self.patterns.canvas.geometry_shown.places[layer].grid
        ends = (grid.cell(unit).center().toPoint() for unit in (first, last or first))
        self.drag(self.patterns.canvas, *ends)

    def set_weights(self, first, last, text):
        cells, model = self.editor.weights.cells, self.editor.weights.model
        cells.setCurrentIndex(model.index(*first))
        block = QItemSelection(model.index(*first), model.index(*last))
        cells.selectionModel().select(block, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        cells.edit(cells.currentIndex())
        self.type(cells.indexWidget(cells.currentIndex()), text)
        self.wait()

    def press(self, action):
        self.window.commands[action].trigger()
        self.wait()

    def push(self, button):
        assert button.isEnabled()
        QTest.mouseClick(button, LEFT)
        self.wait()

    def paste(self, text, action=0):
        QApplication.clipboard().setText(text)
        self.patterns.sheet.menu().actions()[action].trigger()
        self.wait()

    def new(self, section, kind, name=None):
        self.turn_to(section)
        page = self.editor.page
        next(each for each in page.add.menu().actions() if each.data() == kind).trigger()
        self.wait()
        if name:
            self.type(page.name, name)
        return page

    def field(self, path):
        found = self.editor.page.findChild(QWidget, path)
        assert found is not None, path
        return found

    def fill(self, path, text):
        field = self.field(path)
        if not isinstance(field, QComboBox):
            self.type(field, text)
        elif field.isEditable():
            self.type(field.lineEdit(), text)
        else:
            assert field.findText(text) >= 0, text
            self.choose(field, text)
