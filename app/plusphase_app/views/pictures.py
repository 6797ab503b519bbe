"""An environment's pictures, and what the network makes of any of them, or of the user's own.

It needs a `pictures` environment.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QPushButton

from plusphase.arrays import Floats
from plusphase.editing.pictures import add_picture, remove_picture
from plusphase.environments.events import Scene
from plusphase.environments.pictures import Eye, Pictures
from plusphase.environments.retina import Figure, Placement
from plusphase.errors import choose
from plusphase.files.disk import read_file
from plusphase.files.names import fresh_name
from plusphase.files.pictures import grey_png
from plusphase.network.frame import Frame
from plusphase.network.unit_names import unit_names
from plusphase.project.params import Params, param
from plusphase.project.project import Project
from plusphase.simulation.simulation import Simulation
from plusphase_app.painting.canvas import Canvas
from plusphase_app.painting.grid import Grid, draw_grid
from plusphase_app.painting.strokes import centered, outline
from plusphase_app.painting.text import CENTER, draw_paragraph, draw_text, line_height
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.base import Offer
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.options import one_of
from plusphase_app.widgets.button_bar import Caption
from plusphase_app.widgets.file_dialogs import PICTURES, ask_to_open

MOST_SHOWN = 48


class PicturesOptions(Params):
    environment: str | None = param(
        None, "The pictures to show; by default, the first that lists any.", refers="environments"
    )


@dataclass(frozen=True, eq=False)
class Look:
    """The pictures, and the network's response to one of them."""

    source: tuple[Project, object]
    """The project and the guest that the figures were made from."""
    eye: Eye
    figures: dict[str, tuple[Figure, QImage]]
    name: str
    patch: QRectF | None
    """Where the retina lies, in shares of the picture from its top left."""
    patterns: dict[str, Floats]
    frame: Frame


def grey_image(light: Floats) -> QImage:
    rows = np.ascontiguousarray(light[::-1].clip(0, 1) * 255 + 0.5, np.uint8)
    high, wide = rows.shape
    return QImage(rows.data, wide, high, wide, QImage.Format.Format_Grayscale8).copy()


class PicturesView(CanvasView[Canvas]):
    Options = PicturesOptions
    options: PicturesOptions
    result: Look | None
    offers = (Offer("look_at", "Look at a picture", on_toolbar=False),)

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.build(Canvas(self._draw), self._point, self._point)
        self.bar.button("image-plus", "Open a photograph", self._ask)
        self.categories = self.bar.chooser("The answer to teach for it", lambda: None)
        self.add_button = self.bar.add(QPushButton("Train on it too"))
        self.add_button.clicked.connect(self._add)
        self.only_button = self.bar.add(QPushButton("Train on this alone"))
        self.only_button.clicked.connect(self._switch_only)
        self.remove_button = self.bar.button("delete-outline", "Remove this picture", self._remove)
        self.caption = self.bar.add(Caption(optional=True), 1)
        self.guest: tuple[str, bytes] | None = None
        """The name and content of a photograph that is not yet in the project."""
        self.tiles: dict[str, QRectF] = {}
        self._environment = self._name = ""
        self._place = 0.5, 0.5
        self._to_show = False

    def open(self, path: Path) -> None:
        """Show a file's picture to the network. The project stays as it is."""

        def opened(content: bytes) -> None:
            taken = self._table().pictures
            self.guest = fresh_name(path.stem, taken, "photograph"), content
            self._look(self.guest[0])

        self.session.tasks.start(
            "photograph", lambda _: grey_png(read_file(path), path.name), opened
        )

    def look_at(self, name: str = "") -> None:
        known = self._table().pictures
        self._look(choose("picture", name or next(iter(known), ""), known))

    def _table(self) -> Pictures:
        spec = self.session.project.spec
        tables = {n: each for n, each in spec.environments.items() if isinstance(each, Pictures)}
        known = sorted(tables, key=lambda name: not tables[name].pictures)
        self._environment = one_of("environment of pictures", self.options.environment, known)
        return tables[self._environment].in_full(spec)

    def refresh(self, snapshot: Snapshot) -> None:
        table, last = self._table(), self.result
        if self.guest and self.guest[0] in table.pictures:
            self.guest = None
        guest, environment = self.guest, self._environment
        names = [*table.pictures][-MOST_SHOWN:] + ([guest[0]] if guest else [])
        name = self._name = one_of("picture", self._name if self._name in names else None, names)
        across, down = self._place

        def look(sim: Simulation) -> Look:
            eye = Eye(table, Scene(sim.project, sim.layout, sim.seed))
            if last and last.source[0] is sim.project and last.source[1] is guest:
                figures = last.figures
            else:
                made = {n: eye.figure(n) for n in names if n in table.pictures}
                made |= {guest[0]: eye.photograph(guest[1], guest[0])} if guest else {}
                figures = {n: (each, grey_image(each.portrait())) for n, each in made.items()}
            figure, scale, patch = figures[name][0], sum(table.scale) / 2, None
            placed = Placement(scale=scale)
            if table.patch and (name not in table.pictures or table.pictures[name].file):
                wide, high = figure.size
                placed = placed._replace(x=(across - 0.5) * wide, y=(0.5 - down) * high)
                patch = centered(QPointF(across, down), *np.divide(eye.size, figure.size) / scale)
            patterns = {n: e[0] for n, e in eye.patterns(figure.seen(eye.size, placed)).items()}
            frame = sim.probe(patterns)
            return Look((sim.project, guest), eye, figures, name, patch, patterns, frame)

        about = snapshot.weights_version, environment, name, self._place, guest
        self.session.ask(self, look, about=about, share=0.3)
        if self._to_show and last and last.name == name and self not in self.session.tasks.keys:
            self._to_show = False
            self.session.show_response(last.patterns)
        self._arrange_bar(snapshot, table, name not in table.pictures)
        self.canvas.update()

    def _arrange_bar(self, snapshot: Snapshot, table: Pictures, is_guest: bool) -> None:
        self.categories.offer(snapshot.layout.layers[table.target].units if table.target else ())
        self.categories.setVisible(is_guest and bool(table.target))
        self.add_button.setVisible(is_guest)
        self.only_button.setVisible(not (is_guest or table.target))
        self.only_button.setText("Train on all" if table.only else "Train on this alone")
        self.remove_button.setVisible(is_guest or bool(table.pictures[self._name].file))
        hidden = len(table.pictures) - MOST_SHOWN
        more = f"{hidden:,} earlier pictures are not shown"
        self.caption.setText(more if hidden > 0 else "Drop a photograph on the window")

    def _ask(self) -> None:
        if path := ask_to_open(self, "Open a photograph", PICTURES):
            self.open(path)

    def _edit(self, text: str, edit: Callable[..., Project], *given: object) -> None:
        environment = self._environment
        self.session.apply(lambda project: edit(project, environment, *given), text)

    def _add(self) -> None:
        if self.guest:
            self._edit("Add a picture", add_picture, *self.guest, self.categories.chosen or None)

    def _switch_only(self) -> None:
        only = [] if self._table().only else [self._name]
        self.session.set(f"environments.{self._environment}.only", only)

    def _remove(self) -> None:
        if self.guest and self.guest[0] == self._name:
            self.guest = None
            self.refresh_wanted.emit()
        else:
            self._edit("Remove a picture", remove_picture, self._name)

    def _point(self, point: QPointF) -> None:
        for name, tile in self.tiles.items():
            if tile.contains(point):
                at = point - tile.topLeft()
                self._look(name, (at.x() / tile.width(), at.y() / tile.height()))

    def _look(self, name: str, place: tuple[float, float] = (0.5, 0.5)) -> None:
        self._name, self._place, self._to_show = name, place, True
        self.refresh_wanted.emit()

    def _draw(self, painter: QPainter, rect: QRectF) -> None:
        line, self.tiles = line_height(painter), {}
        if (look := self.result) is None:
            draw_paragraph(painter, rect, self.hint, self.theme.muted)
            return
        layout = look.frame.layout
        layers = [*look.patterns, *(layout.named("target") or layout.named("hidden"))[:1]]
        gallery = rect.adjusted(line / 3, line / 3, -line / 3, -line / 3)
        steps = QRectF(gallery)
        steps.setTop(
            steps.bottom() - min(steps.width() / len(layers) + line, 0.36 * steps.height())
        )
        gallery.setBottom(steps.top() - 0.8 * line)
        self._draw_gallery(painter, gallery, look)
        for place, layer in enumerate(layers):
            self._draw_layer(painter, Grid(steps, len(layers), 1).cell(place), look, layer)

    def _draw_gallery(self, painter: QPainter, rect: QRectF, look: Look) -> None:
        theme, line, count = self.theme, line_height(painter), len(look.figures)

        def side(columns: int) -> float:
            return min(rect.width() / columns, rect.height() / math.ceil(count / columns) - line)

        columns = max(range(1, count + 1), key=side)
        slots = Grid(rect, columns, rows := math.ceil(count / columns))
        table = look.eye.table
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for place, (name, (_, image)) in enumerate(look.figures.items()):
            slot = slots.cell((rows - 1 - place // columns) * columns + place % columns)
            room = slot.adjusted(3, line / 3, -3, -line)
            size = QSizeF(image.size()).scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
            tile = self.tiles[name] = centered(room.center(), size.width(), size.height())
            left_out = name in table.without or name not in (table.only or [name])
            painter.setOpacity(0.3 if left_out and name in table.pictures else 1)
            painter.drawImage(tile, image)
            painter.setOpacity(1)
            below = QRectF(slot.left(), tile.bottom(), slot.width(), line)
            draw_text(
                painter, below, name, theme.text if name == look.name else theme.muted, CENTER
            )
        marked, patch = self.tiles[look.name], look.patch
        if patch:
            wide, high = marked.width(), marked.height()
            middle = marked.topLeft() + QPointF(
                patch.center().x() * wide, patch.center().y() * high
            )
            marked = centered(middle, patch.width() * wide, patch.height() * high)
        outline(painter, marked, theme.selection, theme)

    def _draw_layer(self, painter: QPainter, rect: QRectF, look: Look, name: str) -> None:
        theme, line, layer = self.theme, line_height(painter), look.frame.layout.layers[name]
        values = look.patterns.get(name, look.frame.values(name))
        grid = Grid.fitted(rect.adjusted(line / 4, line, -line / 4, 0), *layer.size)
        if name == look.eye.retina:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
            painter.drawImage(grid.rect, grey_image(values.reshape(layer.size[::-1])))
        else:
            draw_grid(painter, grid, theme.colorize(values, 0, 1), theme.surface)
        if layer.role == "target" and values.max() >= 0.1:
            name += f": {unit_names(layer)[values.argmax()]}" + "?" * bool(values.max() < 0.5)
        above = QRectF(rect.left(), rect.top(), rect.width(), line)
        draw_text(painter, above, name, theme.text, CENTER)
