"""What the views that train many networks in the background share."""

from collections.abc import Callable

from PySide6.QtWidgets import QPushButton, QSpinBox

from plusphase_app.session.tasks import Task
from plusphase_app.theme import Theme
from plusphase_app.views.canvas_view import CanvasView, Kind
from plusphase_app.widgets.labels import tip


class ManyRunsView(CanvasView[Kind]):
    """Its constructor calls `add_run_controls`. Its work is in `_task` until that ends."""

    _task: Task | None = None

    def add_run_controls(self, text: str, help: str, each: str, start: Callable[[], None]) -> None:
        """A button that starts or stops the work, and the number of runs for `each` thing."""
        self.button = self.bar.add(QPushButton(text))
        self.button.setProperty("look", "primary")
        self.button.setToolTip(tip(f"{help}. After Stop, it goes on where it was."))
        self.button.clicked.connect(lambda: self.stop() if self.busy else start())
        self.runs = self.bar.add(QSpinBox(minimum=1, maximum=100_000, suffix=" run"))
        self.runs.valueChanged.connect(lambda n: self.runs.setSuffix(" run" + "s" * (n > 1)))
        self.runs.setToolTip(f"Runs for each {each}")

    @property
    def busy(self) -> bool:
        return self._task is not None

    def stop(self) -> None:
        if self._task is not None:
            self._task.cancel.set()

    def restyle(self, theme: Theme) -> None:
        super().restyle(theme)
        self.runs.setFixedWidth(round(6.3 * theme.font_px))
