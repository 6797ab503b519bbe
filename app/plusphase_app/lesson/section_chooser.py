"""The chooser that names the section in sight and jumps to another."""

from PySide6.QtWidgets import QComboBox, QScrollArea, QWidget


class SectionChooser(QComboBox):
    def __init__(self, scroller: QScrollArea) -> None:
        super().__init__()
        self.setToolTip("Go to a section")
        self.setAccessibleName("Section")
        self.hide()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._bar = scroller.verticalScrollBar()
        self._starts: list[QWidget] = []
        self.activated.connect(self._jump)
        self._bar.valueChanged.connect(self._follow)

    def add(self, heading: str, start: QWidget) -> None:
        self._starts.append(start)
        self.addItem(heading[:100] if self.count() else "Contents")
        self.setVisible(self.count() > 1)

    def reset(self) -> None:
        self._starts.clear()
        self.clear()
        self.hide()

    def _jump(self, index: int) -> None:
        self._bar.setValue(self._starts[index].y() if index else 0)
        self.setCurrentIndex(index)  # the last sections may not reach the top

    def _follow(self, top: int) -> None:
        passed = sum(start.y() <= top + self._bar.pageStep() // 4 for start in self._starts)
        self.setCurrentIndex(max(passed - 1, 0))
