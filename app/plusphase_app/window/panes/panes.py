"""The project's views, and which pane holds each."""

from collections.abc import Collection, Iterator
from functools import partial
from urllib.parse import quote

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QWidget

from plusphase.errors import PlusphaseError, spelled, unknown
from plusphase_app.preferences import Preferences
from plusphase_app.session.session import Session
from plusphase_app.views.base import Offer
from plusphase_app.views.registry import STANDARD
from plusphase_app.window.panes.docks import Docks
from plusphase_app.window.panes.pane import Pane
from plusphase_app.window.panes.slot import PLACES, Slot

AT_FIRST = ("network", "graph")
"""What a project that declares no views shows."""


class Panes(Docks):
    wants_refresh = Signal()
    views_changed = Signal()

    def __init__(self, session: Session, preferences: Preferences, exports: list[QAction]) -> None:
        super().__init__(session.project.name, preferences)
        self._session, self._exports = session, exports
        self.slots: dict[str, Slot] = {}
        """Every view that can be shown, by title: the project's own first."""
        self._declared: object = None
        for pane in self.docks.values():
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
        if (declared := (spec.views, spec.lesson)) != self._declared:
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
        for kind, (title, _) in standard.items():
            if kind not in kinds:
                tables[f"{title} ({kind})" if title in tables else title] = kind, {}, False
        self.slots = {}
        for title, (kind, table, declared) in tables.items():
            slot = old.pop(title) if _is_same(old.get(title), kind, table) else None
            if slot is None:
                slot = Slot(self._session, title, kind, table, declared)
                slot.setParent(self)
                slot.hide()
                slot.wants_refresh.connect(self.wants_refresh)
            self.slots[title] = slot
        for slot in old.values():
            self._take_out(slot)
            if slot.view is not None:
                slot.view.stop()
        self._place_the_usual()
        self.views_changed.emit()

    def _place_the_usual(self) -> None:
        usual = ("lesson",) if self._session.project.spec.views else ("lesson", *AT_FIRST)
        for slot in self.slots.values():
            if (slot.declared or slot.kind in usual) and self.pane_of(slot) is None:
                self._home(slot).add(slot.title, slot)
        self.arrange()

    def _place_key(self, slot: Slot) -> str:
        return f"{self.key}/places/{quote(slot.title, safe='')}"

    def _home(self, slot: Slot) -> Pane:
        if slot.kind == "lesson":
            return self.docks["lesson"]
        usual = STANDARD.get(slot.kind, ("", "right"))[1]
        place = self.preferences.value(self._place_key(slot)) or slot.table.get("place", usual)
        return self.docks[spelled(str(place), PLACES) or usual]

    def pane_of(self, slot: Slot) -> Pane | None:
        return next((pane for pane in self.docks.values() if slot in pane.pages), None)

    def slot(self, name: str) -> Slot:
        """The view with this title or else the first of this kind, best one that is in sight."""
        if name in self.slots:
            return self.slots[name]
        of_kind = [slot for slot in self.slots.values() if slot.kind == name.casefold()]
        if of_kind:
            return next((slot for slot in of_kind if slot.isVisible()), of_kind[0])
        if title := spelled(name, self.slots):
            return self.slots[title]
        raise PlusphaseError(unknown("view", name, self.slots))

    def bring_forward(self, slot: Slot, home: Pane | None = None) -> None:
        if (pane := self.pane_of(slot)) is None:
            pane = home or self._home(slot)
            pane.add(slot.title, slot)
        pane.bring_forward(slot)
        if slot.kind == "lesson":
            self.show_lesson(True)
        else:
            self.active = pane
        if self.filled not in (None, pane):
            self.fill(None)
        self.show_wanted()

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
        self.forget()
        for slot in self.slots.values():
            self._take_out(slot)
        self._place_the_usual()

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
            self.preferences.setValue(self._place_key(slot), place)
            self.bring_forward(slot)
        self.fill(None)


def _is_same(slot: Slot | None, kind: str, table: object) -> bool:
    return slot is not None and (slot.kind, slot.table) == (kind, table)
