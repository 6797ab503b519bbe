"""The base class of views, and what a view may ask of its window."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol

from PySide6.QtCore import QPoint, QRectF, QSize, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from plusphase.errors import PlusphaseError
from plusphase.project.params import Params
from plusphase_app.theme import Theme, current_theme

if TYPE_CHECKING:
    from plusphase.simulation.log import Log
    from plusphase_app.session.session import Session
    from plusphase_app.session.snapshot import Snapshot


class Offer(NamedTuple):
    """An action that a view offers. Pressing it raises the view and calls its method `name`.

    A lesson may press any offer, so none may read or write a file or reach the network.
    `press NAME with WORD` passes the word to the method as a string.
    """

    name: str
    text: str
    icon: str = "play-outline"
    help: str = ""
    on_toolbar: bool = True
    """Whether the toolbar shows it, in a project that declares this view."""


class Host(Protocol):
    """The window, as a view knows it. Views are named by title or by kind."""

    def press(
        self, name: str, word: str | None = None, view: str | None = None, from_lesson: bool = False
    ) -> bool:
        """Do an action of the window's (True) or one that a view offers (False).

        A lesson is refused those that reach outside the open project.
        """

    def view(self, name: str) -> View:
        """A view, built and up to date, whether or not it is in sight."""

    def show_view(self, name: str) -> View:
        """The same, brought forward."""

    def view_titles(self, apart_from: View | None = None) -> list[str]:
        """The views that have a tab, in sight or not."""

    def views_busy(self, apart_from: View | None = None) -> bool:
        """Whether a view has background work under way, or has yet to be drawn."""


class View(QWidget):
    """One pane's content. A subclass names its options like this:

        class GraphView(View):
            Options = GraphOptions  # a `Params` model
            options: GraphOptions

    They come from the project's `[views.TITLE]` table, less `kind`, `place` and `result`; a view
    that the project does not declare gets the defaults. Names in options declared with `refers` are
    checked. A PlusphaseError from the constructor or a hook is shown in the view's place, and
    the view is built again when the project next changes.

    After building a view the window calls `restyle`, then `refresh`. Keep the minimum size
    small: a pane can be 300 by 200 pixels, with text of 20.
    """

    Options: ClassVar[type[Params]] = Params
    offers: ClassVar[tuple[Offer, ...]] = ()
    host: Host
    """Set as soon as the constructor returns."""

    refresh_wanted = Signal()
    """Emit it to have `refresh` called again although the snapshot is the same."""

    result: Any = None
    """What `keep` was last given. A subclass declares its type, as it does for `options`."""
    failure = ""

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__()
        self.session = session
        self.options = options
        self.theme = current_theme()

    @property
    def busy(self) -> bool:
        """Whether it has background work of its own under way, for which a lesson must wait."""
        return False

    def stop(self) -> None:
        """End that work: Stop was pressed, or the view is being closed."""

    def keep(self, result: object, failure: str = "") -> None:
        """`session.ask(self, compute)` calls this: store the result, for `refresh` to draw."""
        self.result, self.failure = result, failure
        self.refresh_wanted.emit()

    @property
    def hint(self) -> str:
        """What to show while there is no `result`."""
        return self.failure or "Testing…"

    def look_up(self, name: str | None, find: Callable[[str], str]) -> str | None:
        """What an option names. One that is gone brings a notice, as the user can pick another."""
        try:
            return find(name) if name else None
        except PlusphaseError as error:
            self.session.notify(str(error))
            return None

    def refresh(self, snapshot: Snapshot) -> None:
        """Show this snapshot. A change of selection also brings a new one.

        Called only while the view is visible, or before an export, and less often if it is
        slow, so snapshots are skipped; the last one always arrives. The project, and with it
        the layers, may differ from one to the next.
        """

    def restyle(self, theme: Theme) -> None:
        """Take on a theme, which is already in `self.theme`. `refresh` follows."""
        self.update()

    def paint_picture(self, painter: QPainter, rect: QRectF) -> None:
        """Draw the view, without its buttons, for PNG, SVG, the clipboard and PDF.

        `rect` is in screen-sized pixels and already filled with `theme.surface`.
        """
        scale = min(rect.width() / self.width(), rect.height() / self.height())
        painter.translate(rect.topLeft())
        painter.scale(scale, scale)
        self.render(painter, QPoint())

    def picture_size(self) -> QSize:
        """The size to give `paint_picture`: its own, unless a picture shows more than that."""
        return self.size()

    def provenance(self) -> dict[str, object]:
        """How what it shows was made, for captions and exports: by default, the network on show."""
        return self.session.snapshot.provenance

    def table(self) -> Log | None:
        """The numbers on show, for CSV. The window adds `provenance` if it has none."""
        return None if self.result is None else self.tabulate(self.result)

    def tabulate(self, result: Any, /) -> Log | None:
        """The `table` of a view whose numbers are its `result`."""
        return None
