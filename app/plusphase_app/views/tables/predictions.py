"""New rows or pictures, beside the answers of the network on show."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QResizeEvent

from plusphase.files.pictures import ENDINGS
from plusphase.project.params import Params
from plusphase.project.project import Project
from plusphase.simulation.log import Log
from plusphase.simulation.prediction import NOTE, Predictions, Predictor
from plusphase.simulation.simulation import Simulation
from plusphase_app.painting.text import LEFT, RIGHT, draw_text
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.theme import Theme
from plusphase_app.views.tables.columns import Column
from plusphase_app.views.tables.table_view import TableView
from plusphase_app.widgets.button_bar import Caption
from plusphase_app.widgets.file_dialogs import TABLE_NAMES, ask_for_folder, ask_to_open
from plusphase_app.widgets.labels import label

SOURCES = f"Tables and pictures ({TABLE_NAMES} *{' *'.join(ENDINGS)});;All files (*)"
INVITATION = "Open a table of new rows to see the network's answers. The rows need no target."
REMARKS_SHOWN = 2


@dataclass(frozen=True, eq=False)
class OwnColumn(Column):
    """The user's numbers are not rounded."""

    def text(self, row: int) -> str:
        value = self.values[row]
        if self.values.dtype.kind == "f":
            return "" if np.isnan(value) else f"{value:.10g}"
        return str(value)


@dataclass(frozen=True, eq=False)
class AnswerColumn(Column):
    is_share: bool = False

    @property
    def align(self) -> object:
        return RIGHT if self.values.dtype.kind == "f" else LEFT

    def text(self, row: int) -> str:
        if (value := self.values[row]) is None or value != value:
            return "–"
        return f"{value:.0%}" if self.is_share else super().text(row)

    def draw(self, painter: QPainter, rect: QRectF, row: int, theme: Theme) -> None:
        draw_text(painter, rect, self.text(row), theme.accent, self.align)  # type: ignore[arg-type]


class Source:
    """A file or folder, read again only when the project has changed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._read: tuple[Project, Predictor] | None = None

    def predictions(self, sim: Simulation) -> Predictions:
        if (read := self._read) is None or read[0] is not sim.project:
            read = self._read = sim.project, Predictor(sim.stage.evaluator, self.path)
        return sim.predict(read[1])


class PredictionsView(TableView):
    result: Predictions | None

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self._source: Source | None = None
        self.build()
        self.open_button = self.bar.button(
            "table-arrow-left", "Open a table or a picture", self.ask
        )
        self.folder_button = self.bar.button(
            "folder-image", "Open a folder of pictures", self._ask_for_folder
        )
        self.save_button = self.bar.button(
            "content-save-outline", "Save the rows with their answers", self._save
        )
        self.caption = self.bar.add(Caption(), 1)
        self.remarks = label(look="bad", wrap=True)
        self.remarks.setMargin(8)
        if column := self.layout():
            column.addWidget(self.remarks)
        self.grid.picked.connect(self._show_note)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.redraw()

    def ask(self) -> None:
        self.open(ask_to_open(self, "Predict new rows", SOURCES))

    def _ask_for_folder(self) -> None:
        self.open(ask_for_folder(self, "Predict a folder of pictures"))

    def _save(self) -> None:
        self.host.show_view("predictions")
        self.host.press("export_table")

    def open(self, path: Path | None) -> None:
        if path is not None:
            self._source = Source(path)
            self.keep(None)

    def _show_note(self, row: int | None = None) -> None:
        """The chosen row's note, or else those of the whole table."""
        found, text = self.result, ""
        if found is not None:
            text = "\n".join(found.remarks[:REMARKS_SHOWN])
            text += "\nClick a tinted row for its own note." * (NOTE in found)
            text = (found[NOTE][row] if row is not None and NOTE in found else "") or text
        self.remarks.setText(text)
        self.remarks.setVisible(bool(text))

    def refresh(self, snapshot: Snapshot) -> None:
        if source := self._source:
            about = source, snapshot.weights_version
            self.session.ask(self, source.predictions, about=about, rest=0.2)
        if not self.is_new(found := self.result, self.failure, source):
            return
        self.grid.hint = self.failure or ("Reading…" if source else INVITATION)
        self.save_button.setEnabled(found is not None)
        self._show_note()
        if found is None or source is None:
            self.caption.setText("")
            self.grid.show_columns([])
            return
        self.caption.setText(f"{source.path.name}: {found.coverage}")
        answers = [name for name in found.answers if name != NOTE]
        columns: list[Column] = [
            AnswerColumn(name.replace("_", " ", 1), found[name])
            if name.startswith("predicted_")
            else AnswerColumn("confidence", found[name], is_share=True)
            for name in answers
        ]
        own = [OwnColumn(name, each) for name, each in found.items() if name not in found.answers]
        noted = found[NOTE] != "" if NOTE in found else None
        if not self.grid.fits([*own[:1], *columns]):
            brief = (
                c.title.replace("predicted ", "→ ").replace("confidence", "sure") for c in columns
            )
            columns = [replace(c, title=title) for c, title in zip(columns, brief, strict=True)]
        self.grid.show_columns([*own[:1], *columns, *own[1:]], noted)

    def table(self) -> Log | None:
        return self.result
