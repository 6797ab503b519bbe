"""The panes of an open project: which view each holds, and where each stands."""

from collections.abc import Collection, Iterator
from functools import partial
from urllib.parse import quote

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QMainWindow, QWidget

from plusphase.errors import PlusphaseError, spelled, unknown
from plusphase.formats.upgrades import view_kind
from plusphase.project.spec import Spec
from plusphase_app.preferences import Preferences
from plusphase_app.session.session import Session
from plusphase_app.theme import current_theme
from plusphase_app.views.base import Host, Offer, View
from plusphase_app.views.registry import STANDARD
from plusphase_app.window.pane import PLACES, Pane, Slot

ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
PANES = ("controls", "lesson", "left", "right", "below")
ROOMY_LINES = 42
ROOMY_LETTERS = 58
"""A narrower window has room beside the lesson for only one pane of views."""
RESULT_SHARE = 0.6
"""Of the width, and of a column's height, for a pane with a view that is marked `result`."""
EDITOR_SHARE = 0.68
"""The same for a pane with Build in front."""
DEFAULT_VIEWS = ("network", "graph")
"""What a project that declares no views shows."""


def _has_table(spec: Spec) -> bool:
    return any(each.kind == "table" for each in spec.environments.values())


class Panes(QMainWindow):
    """Until the user drags something, the panes keep their proportions at any window size."""

    wants_refresh = Signal()
    views_changed = Signal()

    def __init__(
        self, session: Session, host: Host, preferences: Preferences, exports: list[QAction]
    ) -> None:
        super().__init__()
        self._session, self._host, self._exports = session, host, exports
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setContentsMargins(6, 6, 6, 6)
        self.setDockOptions(QMainWindow.DockOption.AllowNestedDocks)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self._preferences = preferences
        self._key = f"layouts/{quote(session.project.name, safe='')}"
        self.docks = {name: Pane(name, name != "controls") for name in PANES}
        self.filled: Pane | None = None
        self.active: Pane | None = None
        """The pane of views last clicked or brought forward."""
        self.controls_height = 0
        self._lesson_wanted = {False: True, True: False}
        """By whether the window is in projector mode."""
        self._parameters_projected = False
        self._arranging = self._on_separator = self._building = False
        self.slots: dict[str, Slot] = {}
        """Every view that can be shown, by title: the project's own first."""
        self._declared: object = None
        for pane in self.docks.values():
            pane.setParent(self)
            pane.folded_changed.connect(self.resize_panes)
            pane.tabs.currentChanged.connect(self._follow_editor)
            pane.dockLocationChanged.connect(self._save_layout)
            pane.fill_pressed.connect(partial(self.toggle_fill, pane))
            pane.menu.aboutToShow.connect(partial(self._fill_menu, pane))
            pane.tabs.tabBarClicked.connect(lambda _, pane=pane: self._activate(pane))
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._focus_moved)
        session.project_changed.connect(self._follow_project)
        self._follow_project()

    def _follow_project(self) -> None:
        for slot in self.slots.values():
            slot.project_changed()
        spec = self._session.project.spec
        if (
            declared := (spec.views, spec.lesson, bool(spec.experiments), _has_table(spec))
        ) != self._declared:
            self._declared = declared
            self._make_slots()

    def _make_slots(self) -> None:
        spec, old = self._session.project.spec, self.slots
        tables = {
            title: (view.kind.casefold(), view.model_extra or {}, True)
            for title, view in spec.views.items()
        }
        kinds = {kind for kind, _, _ in tables.values()}
        standard = STANDARD | ({"lesson": ("Lesson", "lesson")} if spec.lesson else {})
        standard |= {"experiment": ("Experiment", "right")} if spec.experiments else {}
        standard |= {"predictions": ("Predictions", "right")} if _has_table(spec) else {}
        for kind, (title, _) in standard.items():
            if kind not in kinds:
                tables[f"{title} ({kind})" if title in tables else title] = kind, {}, False
        self.slots = {}
        for title, (kind, table, declared) in tables.items():
            if title in old and (old[title].kind, old[title].table) == (kind, table):
                slot = old.pop(title)
            else:
                slot = Slot(self._session, self._host, title, kind, table, declared)
                slot.setParent(self)
                slot.hide()
                slot.wants_refresh.connect(self.wants_refresh)
            self.slots[title] = slot
        for slot in old.values():
            self._take_out(slot)
            if slot.view is not None:
                slot.view.stop()
        self._place_default_views()
        self.views_changed.emit()

    def _place_default_views(self) -> None:
        usual = ("lesson",) if self._session.project.spec.views else ("lesson", *DEFAULT_VIEWS)
        for slot in self.slots.values():
            if (slot.declared or slot.kind in usual) and self.pane_of(slot) is None:
                self._usual_pane(slot).add(slot.title, slot)
        self.arrange()

    def _place_key(self, slot: Slot) -> str:
        return f"{self._key}/places/{quote(slot.title, safe='')}"

    def _usual_pane(self, slot: Slot) -> Pane:
        if slot.kind == "lesson":
            return self.docks["lesson"]
        usual = STANDARD.get(slot.kind, ("", "right"))[1]
        place = self._preferences.value(self._place_key(slot)) or slot.table.get("place", usual)
        return self.docks[spelled(str(place), PLACES) or usual]

    def pane_of(self, slot: Slot) -> Pane | None:
        return next((pane for pane in self.docks.values() if slot in pane.pages), None)

    def slot(self, name: str) -> Slot:
        """The view with this title or else the first of this kind, best one that is in sight."""
        if name in self.slots:
            return self.slots[name]
        kind, options = view_kind(name)
        slots = self.slots.values()
        of_kind = [s for s in slots if s.kind == kind and options.items() <= s.table.items()]
        if of_kind:
            return next((slot for slot in of_kind if slot.isVisible()), of_kind[0])
        if title := spelled(name, self.slots):
            return self.slots[title]
        raise PlusphaseError(unknown("view", name, self.slots))

    def view(self, name: str) -> View:
        """One that is out of sight takes the size that it would have in its pane."""
        slot = self.slot(name)
        if not slot.isVisible() and (pane := self.pane_of(slot)) and pane.front:
            slot.resize(pane.front.size())
        return slot.required()

    def show_view(self, name: str) -> View:
        self.bring_forward(self.slot(name))
        return self.view(name)

    def view_titles(self, apart_from: View | None = None) -> list[str]:
        slots = (slot for slot in self.slots.values() if self.pane_of(slot))
        return [slot.title for slot in slots if slot.view is None or slot.view is not apart_from]

    def bring_forward(self, slot: Slot, place: Pane | None = None) -> None:
        if (pane := self.pane_of(slot)) is None:
            pane = place or self._usual_pane(slot)
            pane.add(slot.title, slot)
        pane.bring_forward(slot)
        if slot.kind == "lesson":
            self._want_lesson(True)
        else:
            self.active = pane
        if self.filled not in (None, pane):
            self.fill(None)
        self._show_wanted()

    def show_together(self, kinds: Collection[str]) -> None:
        """Bring views forward, as far as they do not cover each other: earlier ones win."""
        first, *others = map(self.slot, kinds)
        self.bring_forward(first)
        for slot in others if self.filled is None else ():
            taken = self.pane_of(first)
            free = self.docks["right" if taken is self.docks["below"] else "below"]
            if self.pane_of(slot) is not taken:
                self.bring_forward(slot, free)
        self.bring_forward(first)

    def offering(self, name: str) -> Slot | None:
        """The view that offers an action, best one that is in sight."""
        slots = sorted(self.slots.values(), key=lambda slot: not slot.isVisible())
        return next((s for s in slots if any(offer.name == name for offer in s.offers)), None)

    def toolbar_offers(self) -> Iterator[tuple[str, Offer]]:
        seen = set()
        for title, slot in self.slots.items():
            for offer in slot.offers if slot.declared else ():
                if offer.on_toolbar and offer.name not in seen:
                    seen.add(offer.name)
                    yield title, offer

    @property
    def active_slot(self) -> Slot:
        """The view last clicked or brought forward, if it is still in sight."""
        for pane in (self.filled, self.active, *(self.docks[place] for place in PLACES)):
            if pane is not None and not pane.isHidden() and isinstance(pane.front, Slot):
                return pane.front
        raise PlusphaseError("There is no view in sight. Choose one under Views.")

    def toggle_fill(self, pane: Pane | None = None) -> None:
        self.fill(None if self.filled else pane or self.pane_of(self.active_slot))

    def reset(self) -> None:
        self._preferences.remove(self._key)
        self._lesson_wanted = {False: True, True: False}
        self.filled = None
        for slot in self.slots.values():
            self._take_out(slot)
        self._place_default_views()

    def _activate(self, pane: Pane) -> None:
        if pane.objectName() in PLACES:
            self.active = pane

    def _focus_moved(self, old: QWidget | None, new: QWidget | None) -> None:
        for place in PLACES:
            if new is not None and not self._arranging and self.docks[place].isAncestorOf(new):
                self.active = self.docks[place]

    def _take_out(self, slot: Slot) -> None:
        if (pane := self.pane_of(slot)) is not None:
            pane.remove(slot)

    def _fill_menu(self, pane: Pane) -> None:
        menu, slot = pane.menu, pane.front
        self._activate(pane)
        menu.clear()
        if not isinstance(slot, Slot):
            return
        if slot.kind == "lesson":
            menu.addAction("Hide the Lesson", self.toggle_lesson)
            return
        menu.addActions(self._exports)
        menu.addSeparator()
        for place in PLACES:
            if self.docks[place] is not pane:
                menu.addAction(f"Move {place.capitalize()}", partial(self._move, slot, place))
        menu.addAction("Close View", partial(self._move, slot, None))

    def _move(self, slot: Slot, place: str | None) -> None:
        self._take_out(slot)
        if place is not None:
            self._preferences.setValue(self._place_key(slot), place)
            self.bring_forward(slot)
        self.fill(None)

    @property
    def _state_key(self) -> str:
        return f"{self._key}/{'projector' if current_theme().projector else 'desk'}"

    def _is_wanted(self, name: str) -> bool:
        projector = current_theme().projector
        if self.filled is not None:
            return self.docks[name] is self.filled
        wanted = {
            "controls": not projector or self._parameters_projected,
            "lesson": self._lesson_wanted[projector],
        }
        is_narrow = self.isVisible() and self.width() < ROOMY_LETTERS * current_theme().font_px
        if name not in wanted and is_narrow and self._has_side():
            panes = self.active, *(self.docks[each] for each in PANES if each not in wanted)
            return self.docks[name] is next((p for p in panes if p is not None and p.pages), None)
        return bool(self.docks[name].pages) and wanted.get(name, True)

    def _has_side(self) -> bool:
        return self._is_wanted("lesson") or (
            current_theme().projector and self._parameters_projected
        )

    def arrange(self) -> None:
        self._arranging = True
        controls, lesson, left, right, below = self.docks.values()
        for pane in self.docks.values():
            pane.fold(False)
            self.removeDockWidget(pane)
        self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, controls)
        for beside, pane, direction in (
            (controls, left, ACROSS),
            (left, right, ACROSS),
            (controls, lesson, DOWN),
            (right, below, DOWN),
        ):
            beside.show()
            self.splitDockWidget(beside, pane, direction)
        if not (state := self._preferences.state(self._state_key)).isEmpty():
            self.restoreState(state)
        for name, pane in self.docks.items():
            pane.setVisible(self._is_wanted(name))
            pane.fill.set_icon("arrow-collapse" if pane is self.filled else "arrow-expand")
        self._arranging = False
        self.resize_panes()

    def _show_wanted(self) -> None:
        """Rearrange, if a pane has gained its first view or lost its last."""
        if any(pane.isHidden() == self._is_wanted(name) for name, pane in self.docks.items()):
            self.arrange()

    def resize_panes(self) -> None:
        if self.filled is not None or self._preferences.contains(self._state_key):
            return
        controls, lesson, left, right, below = self.docks.values()
        width, height, letter = self.width(), self.height(), current_theme().font_px
        side = min(max(round(width * 0.24), 22 * letter), 34 * letter, round(width * 0.4))
        rest = width - side * (not (controls.isHidden() and lesson.isHidden()))
        first = round(rest * _share([left], [right, below]))
        second, upper = rest - first, round(height * _share([right], [below]))
        top = min(self.controls_height, height * 3 // 5)
        for direction, sizes in (
            (ACROSS, {controls: side, lesson: side, left: first, right: second, below: second}),
            (DOWN, {controls: top, lesson: height - top, right: upper, below: height - upper}),
        ):
            shown = {pane: size for pane, size in sizes.items() if not pane.isHidden()}
            self.resizeDocks(list(shown), list(shown.values()), direction)

    def _follow_editor(self) -> None:
        if (building := any(map(_is_building, self.docks.values()))) != self._building:
            self._building = building
            self.resize_panes()

    def make_room(self, pane: Pane | None) -> None:
        """Where the window is low, fold away the pane that shares this one's column."""
        column = [self.docks["right"], self.docks["below"]]
        is_low = self.height() < ROOMY_LINES * current_theme().font_px
        is_shared = not any(each.isHidden() for each in column)
        is_own_layout = self._preferences.contains(self._state_key)
        if is_low and is_shared and pane in column and not is_own_layout:
            column[pane is column[0]].fold(True)

    def unfold(self) -> None:
        for pane in self.docks.values():
            pane.fold(False)

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Show) and not self._arranging:
            self._show_wanted()
            self.resize_panes()
        elif event.type() == QEvent.Type.MouseButtonRelease and handled and self._on_separator:
            self._save_layout()
        elif event.type() == QEvent.Type.MouseButtonPress:
            self._on_separator = self.cursor().shape() != Qt.CursorShape.ArrowCursor
        return handled

    def _save_layout(self) -> None:
        if not self._arranging and self.filled is None:
            self._preferences.setValue(self._state_key, self.saveState())

    def fill(self, pane: Pane | None) -> None:
        self.filled = pane
        self.arrange()

    def _want_lesson(self, wanted: bool) -> None:
        self._lesson_wanted[current_theme().projector] = wanted

    def toggle_lesson(self) -> None:
        self._want_lesson(self.docks["lesson"].isHidden())
        self.fill(None)

    @property
    def shows_parameters(self) -> bool:
        pane = self.docks["controls"]
        return not pane.isHidden() and pane.tabs.currentIndex() > 0

    def toggle_parameters(self) -> None:
        """On a projector their pane comes and goes with them."""
        wanted = not self.shows_parameters
        self._parameters_projected = wanted and current_theme().projector
        self.docks["controls"].tabs.setCurrentIndex(int(wanted))
        self.fill(None)


def _is_building(pane: Pane) -> bool:
    return isinstance(pane.front, Slot) and pane.front.kind == "editor"


def _share(own: Collection[Pane], others: Collection[Pane]) -> float:
    """The part of the room that some panes get beside others."""
    sides = [[pane for pane in panes if not pane.isHidden()] for panes in (own, others)]
    if not all(sides):
        return float(bool(sides[0]))
    builds, others_build = (any(map(_is_building, side)) for side in sides)
    if builds != others_build:
        return EDITOR_SHARE if builds else 1 - EDITOR_SHARE
    has, others_have = (
        any(
            isinstance(page, Slot) and page.table.get("result")
            for pane in side
            for page in pane.pages
        )
        for side in sides
    )
    return 0.5 if has == others_have else RESULT_SHARE if has else 1 - RESULT_SHARE
