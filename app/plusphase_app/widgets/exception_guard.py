"""Keeping an exception out of Qt's own code.

Qt calls our overrides from the middle of painting or laying out, and PySide can crash when one
raises. So each gives Qt a harmless answer, and the exception reaches `sys.excepthook` afterwards.
"""

import sys
import traceback
from collections.abc import Callable
from functools import cache, wraps
from types import FunctionType
from typing import Any

from PySide6.QtCore import QModelIndex, QObject, QSize, QSizeF, Qt, QTimer
from PySide6.QtGui import QUndoCommand

FALLBACKS: dict[str, object] = {
    **dict.fromkeys(["event", "eventFilter", "viewportEvent", "editorEvent", "setData"], False),
    **dict.fromkeys(["hasHeightForWidth", "mergeWith"], False),
    **dict.fromkeys(["sizeHint", "minimumSizeHint", "minimumSize"], QSize()),
    **dict.fromkeys(["rowCount", "columnCount", "count", "heightForWidth"], 0),
    **dict.fromkeys(["data", "headerData", "sort", "itemAt", "takeAt", "addItem", "setGeometry"]),
    **dict.fromkeys(["paint", "initStyleOption", "drawObject", "loadResource", "undo", "redo"]),
    **dict.fromkeys(["createEditor", "setEditorData", "setModelData", "showPopup"]),
    "index": QModelIndex(),
    "flags": Qt.ItemFlag.NoItemFlags,
    "intrinsicSize": QSizeF(),
}
"""What Qt gets from an override that failed. Any other that ends in Event gives None."""
USER_ACTIONS = ("mousePressEvent", "keyPressEvent", "dropEvent", "setData", "undo", "redo")
"""These fail once for each try of the user's. The rest would fail again at every repaint."""


@cache
def guard_overrides() -> None:
    """Guard each class derived from Qt's, now or later, so that plug-ins' views are covered too."""
    for root in (QObject, QUndoCommand):
        classes: list[type] = [root]
        for each in classes:
            classes += each.__subclasses__()
            _guard_class(each)

        def derived(cls: Any, /, root: Any = root, **keywords: Any) -> None:
            super(root, cls).__init_subclass__(**keywords)
            _guard_class(cls)

        root.__init_subclass__ = classmethod(derived)  # type: ignore[assignment, method-assign]


def _guard_class(cls: type) -> None:
    if cls.__module__.startswith("PySide6."):
        return
    qt_bases = [base for base in cls.__mro__ if base.__module__.startswith("PySide6.")]
    for name, method in list(vars(cls).items()):
        is_virtual = name in FALLBACKS or name.endswith("Event")
        if is_virtual and isinstance(method, FunctionType) and hasattr(qt_bases[0], name):
            setattr(cls, name, _guarded(method, name))


def _guarded(method: Callable[..., object], name: str) -> Callable[..., object]:
    reported: set[type] = set()

    @wraps(method)
    def override(*arguments: Any, **keywords: Any) -> object:
        try:
            return method(*arguments, **keywords)
        except Exception as error:
            # A painter that was left open must end now, with the frame that holds it.
            traceback.clear_frames(error.__traceback__)
            if name in USER_ACTIONS or type(error) not in reported:
                reported.add(type(error))
                failure = type(error), error, error.__traceback__
                QTimer.singleShot(0, lambda: sys.excepthook(*failure))
                if name == "closeEvent":  # once, so that the user can save, and still leave
                    arguments[1].ignore()
            return FALLBACKS.get(name)

    return override
