"""A box to type in, with examples."""

from collections.abc import Callable, Iterable

from PySide6.QtWidgets import QComboBox, QSizePolicy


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

    def typed(self, text: str = "") -> str:
        """What is in the box, after putting any `text` there."""
        self.setEditText(text := (text or self.currentText()).strip())
        return text
