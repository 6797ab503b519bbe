"""A box to type in, with examples."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QComboBox, QCompleter, QLineEdit, QSizePolicy


class LastWord(QCompleter):
    """Completes the word that is being typed, and keeps those before it."""

    def __init__(self, words: Iterable[str], edit: QLineEdit) -> None:
        super().__init__(sorted(word for word in words if word and " " not in word), edit)
        self.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._edit = edit
        if popup := self.popup():
            popup.setObjectName("completions")

    def splitPath(self, path: str) -> list[str]:
        return [path.rpartition(" ")[2] or " "]  # after a space, nothing is offered

    def pathFromIndex(self, index: QModelIndex | QPersistentModelIndex) -> str:
        before, space, _ = self._edit.text().rpartition(" ")
        return f"{before}{space}{index.data()}"


class Entry(QComboBox):
    """`entered` is called when Enter is pressed or an example is picked."""

    def __init__(self, hint: str, examples: Iterable[str], entered: Callable[[], object]) -> None:
        super().__init__(editable=True)
        self.addItems(list(dict.fromkeys(examples)))
        self.setCompleter(None)  # type: ignore[arg-type]
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setToolTip(f"{hint} and press Enter, or pick an example")
        self.setAccessibleName(hint)
        self.textActivated.connect(lambda _: entered())
        if edit := self.lineEdit():
            edit.setPlaceholderText(hint)
            edit.returnPressed.connect(entered)

    def know(self, words: Iterable[str]) -> None:
        """Offer these words during typing."""
        if edit := self.lineEdit():
            edit.setCompleter(LastWord(words, edit))

    def typed(self, text: str = "") -> str:
        """What is in the box, after putting any `text` there."""
        self.setEditText(text := (text or self.currentText()).strip())
        return text
