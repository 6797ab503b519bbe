"""The network: its units coloured by a variable or by one unit's weights."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtWidgets import QMenu, QToolButton

from plusphase.errors import PlusphaseError, choose, spelled
from plusphase.network.frame import Frame
from plusphase.network.unit_names import unit_name
from plusphase.network.variables import BIAS
from plusphase.network.weights import Weights
from plusphase.project.params import Params, param
from plusphase.project.project import Project
from plusphase.simulation.log import Log
from plusphase.simulation.simulation import Simulation
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.base import Offer
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.network import guess
from plusphase_app.views.network.banner import Status
from plusphase_app.views.network.canvas import ZOOM_STEP, NetworkCanvas
from plusphase_app.views.network.changes import Brush, WireDrag, fill_lesion_menu
from plusphase_app.views.network.flat import projection_inside
from plusphase_app.views.network.lenient import Judges, is_lenient, judges_of
from plusphase_app.views.network.looks import LOOKS, Look, possible_looks, usual_look
from plusphase_app.views.network.scene import Picture
from plusphase_app.views.network.unit_values import SIDE_BY_SIDE, WEIGHTS, choices, unit_values
from plusphase_app.widgets.button_bar import Bar, Caption
from plusphase_app.widgets.labels import menu_text, tip

FADE_MS, FADE_STEP = 45, 0.08
LEAST_DRAG = 3


class NetworkOptions(Params):
    variable: str = param("act", "What the units show at first.")
    look: Look = param("auto", "How the network is drawn at first. Auto goes by its size.")
    inside: str | None = param(
        None, "A layer whose units show their weights inside, in the flat look.", refers="layers"
    )


def _is_silent(settings: object) -> bool:
    """Whether a projection with these settings is scaled to 0, in tests too."""
    return any(
        getattr(settings, factor, 1) == 0 and not getattr(settings, f"test_{factor}", None)
        for factor in ("rel", "abs")
    )


def _is_untrained(snapshot: Snapshot) -> bool:
    """Whether its weights are those it began with: not learned, loaded or set by hand."""
    by_hand = any(change["kind"] == "edit" for change in snapshot.record)
    return snapshot.description.startswith("Untrained") and not by_hand


class NetworkView(CanvasView[NetworkCanvas]):
    Options = NetworkOptions
    options: NetworkOptions
    result: tuple[int, Frame] | None
    """A run's id, and its answer to the first event, to show until it has had one."""
    offers = (
        Offer("variable", "Show a variable", on_toolbar=False),
        Offer("unit", "Choose a unit", on_toolbar=False),
        Offer("look", "Choose the look", on_toolbar=False),
        Offer("inside", "Show weights inside units", on_toolbar=False),
    )

    def __init__(self, session: Session, options: NetworkOptions) -> None:
        super().__init__(session, options)
        self.build(NetworkCanvas(), self._pressed, self._dragged)
        self._frame = session.snapshot.frame
        """As it is drawn."""
        self._brush = Brush(session, lambda: self._frame)
        self._stroke = QPointF()
        self._painting = False
        self._drag: WireDrag | None = None
        self._look: str = "flat" if options.inside and options.look == "auto" else options.look
        self._asked: tuple[Frame, str] | None = None
        """A phase whose name was clicked, and the frame that was on show."""
        self._seen: Snapshot | None = None
        self._earlier: Weights | None = None
        self._flash = 0.0
        self._judges: tuple[Project | None, Judges] = None, {}
        self._marked: tuple[object, list[str], list[str]] = None, [], []
        """A spec, with its inhibitory and its silent projections."""
        self._fading = QTimer(self, interval=FADE_MS)
        self._fading.timeout.connect(self._fade)
        self._build_bar()
        self._build_unit_bar()
        canvas = self.canvas
        canvas.inside = options.inside or ""
        canvas.zoomed.connect(self.refresh_wanted)
        canvas.released.connect(self._released)
        canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        canvas.customContextMenuRequested.connect(self._context_menu)

    def _build_bar(self) -> None:
        bar, canvas = self.bar, self.canvas
        self.chooser = bar.chooser("What the units show", self.refresh_wanted.emit)
        self.chooser.setMaxVisibleItems(20)
        self.looks = bar.chooser(
            "The look: wires, sheets or flat", lambda: self.look(self.looks.chosen)
        )
        self.caption = bar.add(Caption(optional=True), 1)
        self.clear_button = bar.button(
            "eraser", "Clear the inputs, to paint a pattern", self._brush.clear
        )
        self.lesion_button = bar.button("content-cut", "Lesion or restore", self._lesion_menu)
        self.zoom_out = bar.button(
            "magnify-minus-outline", "Zoom out", lambda: canvas.zoom_by(1 / ZOOM_STEP)
        )
        self.zoom_in = bar.button(
            "magnify-plus-outline",
            "Zoom in. The wheel zooms too, and a drag pans.",
            lambda: canvas.zoom_by(ZOOM_STEP),
        )
        self.fit = bar.button(
            "fit-to-screen-outline", "Fit the whole network", lambda: canvas.zoom_by(0)
        )

    def _build_unit_bar(self) -> None:
        self.unit_bar = bar = Bar()
        self.unit_caption = bar.add(Caption(optional=True), 1)
        self.weight_buttons: dict[str, QToolButton] = {}
        for name in list(WEIGHTS)[:3]:
            self.weight_buttons[name] = button = bar.add(QToolButton())
            button.setText(name)
            button.setCheckable(True)
            button.setToolTip(WEIGHTS[name])
            button.clicked.connect(partial(self._toggle_weights, name))
        self.inside_button = bar.button(
            "view-grid-plus-outline",
            "Show each unit's weights inside it",
            self._toggle_inside,
            True,
        )
        self.plot_button = bar.button(
            "chart-bell-curve-cumulative", "Plot the unit by cycle, trial or epoch", self._plot
        )
        self.column.addWidget(bar)

    def variable(self, name: str = "act") -> None:
        """Show a variable or a kind of weights; "phases" is side by side."""
        known = choices(self.session.snapshot.frame)
        self.chooser.offer(known)
        wanted = SIDE_BY_SIDE if name.casefold() == "phases" else name
        self.chooser.select(choose("variable", wanted, known))
        self.refresh_wanted.emit()

    def unit(self, words: str = "") -> None:
        """Choose a unit by its layer and its name or number, such as "Hidden 3"; or none."""
        if not words:
            self.session.select(None)
            return
        layers = self.session.snapshot.layout.layers
        written, _, unit = words.strip().rpartition(" ")
        layer = layers[name := choose("layer", written, layers)]
        if (named := spelled(unit, layer.units)) is not None:
            self.session.select(name, layer.units.index(named))
        elif unit.isdecimal() and int(unit) < layer.count:
            self.session.select(name, int(unit))
        else:
            raise PlusphaseError(f"{name} has units 0 to {layer.count - 1}, and no '{unit}'.")

    def look(self, name: str = "auto") -> None:
        """Draw the network as wires, as sheets or flat; "auto" goes by its size."""
        wanted = choose("look", name, LOOKS)
        if wanted not in possible_looks(self.session.snapshot.weights.wiring):
            raise PlusphaseError("This network has too many connections to draw each as a wire.")
        self._look = wanted
        self.canvas.zoom_by(0)
        self.refresh_wanted.emit()

    def inside(self, layer: str = "") -> None:
        """Show a layer's weights inside its units, in the flat look; or no layer's."""
        if layer:
            layout = self.session.snapshot.layout
            if not projection_inside(layout, layer := choose("layer", layer, layout.layers)):
                raise PlusphaseError(f"{layer} receives no weights, or too many to show inside it.")
            self.look("flat")
        self.canvas.inside = layer
        self.refresh_wanted.emit()

    def _layer_for_inside(self) -> str:
        """The chosen layer if it can show its weights, or else the first that can."""
        layout, chosen = self.session.snapshot.layout, self.session.selection
        layers = [*([chosen.layer] if chosen else []), *layout.layers]
        return next((name for name in layers if projection_inside(layout, name)), "")

    def _toggle_inside(self) -> None:
        self.inside(self._layer_for_inside() if self.inside_button.isChecked() else "")

    def _toggle_weights(self, name: str, _checked: bool = False) -> None:
        self.variable(self.chooser.options[0] if self.chooser.chosen == name else name)

    def _chosen_unit(self) -> tuple[str, int] | None:
        chosen, layers = self.session.selection, self.session.snapshot.layout.layers
        if chosen is None or chosen.unit is None or chosen.layer not in layers:
            return None
        return chosen.layer, chosen.unit

    def _pressed(self, point: QPointF) -> None:
        hit, inputs = self.canvas.unit_at(point), self.session.snapshot.layout.named("input")
        self._stroke, self._painting = point, False
        phase = next((n for n, rect in self.canvas.phases.items() if rect.contains(point)), None)
        if phase:
            self._asked = self.session.snapshot.frame, phase
            self.refresh_wanted.emit()
        elif wire := self.canvas.wire_at(point):
            self.canvas.held, self._drag = wire, WireDrag(self.session, wire, self._frame)
        elif hit and hit[0] in inputs and self.chooser.chosen not in WEIGHTS:
            self._painting = True
            self._brush.begin(*hit)
        elif hit and hit != self._chosen_unit():
            self.session.select(*hit)
        elif hit or self.canvas.zoom == 1:
            self.session.select(None)

    def _dragged(self, point: QPointF) -> None:
        if self._drag:
            self.canvas.pointer = point
            if abs(rise := self._stroke.y() - point.y()) >= LEAST_DRAG or self._painting:
                self._painting = True
                self._drag.move(rise)
            return
        last, self._stroke = self._stroke, point
        if not self._painting:
            self.canvas.pan(point - last)
            return
        # A quick hand skips units between two events.
        for share in np.linspace(0, 1, int((point - last).manhattanLength() / 4) + 2).tolist():
            if hit := self.canvas.unit_at(last + (point - last) * share):
                self._brush.paint(*hit)

    def _released(self, point: QPointF) -> None:
        if self._drag:
            self.canvas.held = self._drag = None
            self.session.end_merge()
            self.canvas.update()

    def _pop_up(self, menu: QMenu, unit: tuple[str, int] | None, where: QPoint) -> None:
        fill_lesion_menu(menu, self.session, unit)
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(where)

    def _lesion_menu(self) -> None:
        corner = self.lesion_button.mapToGlobal(self.lesion_button.rect().bottomLeft())
        self._pop_up(QMenu(self), self._chosen_unit(), corner)

    def _context_menu(self, point: QPoint) -> None:
        menu = QMenu(self)
        if hit := self.canvas.unit_at(QPointF(point)):
            self.session.select(*hit)
            for name in WEIGHTS:
                menu.addAction(f"Show {name}", partial(self.variable, name))
            menu.addAction("Plot this unit", lambda: self._plot())
        if layer := self.canvas.layer_at(QPointF(point)):
            menu.addAction("Plot this layer", partial(self._plot, layer))
            if projection_inside(self._frame.layout, layer):
                menu.addAction(
                    menu_text(f"Show weights inside {layer}"), partial(self.inside, layer)
                )
            menu.addSeparator()
        self._pop_up(menu, hit, self.canvas.mapToGlobal(point))

    def _plot(self, layer: str | None = None) -> None:
        """Plot the chosen unit, or a whole layer."""
        if layer:
            self.session.select(layer)
        self.host.press("plot_selection", self.chooser.chosen)

    def _preview(self, snapshot: Snapshot) -> Frame | None:
        """Before its first event a network holds only zeros, so it is shown answering one."""

        def answer(sim: Simulation) -> tuple[int, Frame]:
            return snapshot.run_id, sim.trace(sim.events(), 0)[-1]

        if snapshot.frame.event or snapshot.running:
            return None
        self.session.ask(self, answer, about=snapshot.weights_version)
        run_id, frame = self.result or (None, None)
        fits = frame and run_id == snapshot.run_id and frame.layout == snapshot.layout
        return frame if fits else None

    def _lenient_judges(self, snapshot: Snapshot) -> Judges:
        """They hold the patterns to match, so the worker makes them, once for each project."""
        project = snapshot.project

        def keep(judges: Judges) -> None:
            self._judges = project, judges
            self.refresh_wanted.emit()

        if self._judges[0] is project:
            return self._judges[1]
        if any(map(is_lenient, project.spec.statistics.values())):
            self.session.ask((self, "judges"), judges_of, keep, about=id(project))
        return {}

    def _rests(self, snapshot: Snapshot) -> bool:
        """Whether to go back to the guess: always, unless the trial is being gone through."""
        session, frame = self.session, snapshot.frame
        if self._asked and self._asked[0] is frame:
            return self._asked[1] not in frame.plus_phases
        if session.playback.position < len(session.playback.moments) - 1:
            return False
        if snapshot.showing == "present" and session.trained_by in ("cycle", "phase"):
            return snapshot.done
        return not snapshot.running or (frame.trial_is_over and session.pace != "cycles")

    def _note_change(self, snapshot: Snapshot) -> None:
        """Wires flash by how much they have changed since they were last drawn."""
        seen, self._seen = self._seen, snapshot
        if seen and seen.weights_version != snapshot.weights_version:
            flashes = seen.run_id == snapshot.run_id and self.canvas.look == "wires"
            self._earlier, self._flash = (seen.weights, 1.0) if flashes else (None, 0.0)
            if flashes:
                self._fading.start()

    def _fade(self) -> None:
        self._flash = max(self._flash - FADE_STEP, 0)
        self.canvas.pictures = [replace(each, flash=self._flash) for each in self.canvas.pictures]
        self.canvas.update()
        if not self._flash:
            self._fading.stop()

    def _compose(self, snapshot: Snapshot, choice: str) -> None:
        """Give the canvas all that it draws."""
        canvas, spec, selection = self.canvas, snapshot.project.spec, self.session.selection
        preview = self._preview(snapshot)
        frame = guess.so_far(preview or snapshot.frame)
        verdict = guess.verdict(frame, spec, self._lenient_judges(snapshot))
        if untrained := preview is not None and _is_untrained(snapshot):
            verdict = None  # a lucky guess would pass for learning
        whole_trial = choice in (SIDE_BY_SIDE, "r.dwt", "s.dwt", *guess.OF_THE_PLUS_PHASE)
        whole_trial |= choice in frame.variables and frame.variables[choice].of_outcome
        if guess.hides_guess(frame, spec) and not whole_trial:
            if choice == "act_m" or choice in WEIGHTS:
                frame = guess.at_guess(frame, snapshot.cycles, "act")
            elif self._rests(snapshot):
                frame = guess.at_guess(frame, snapshot.cycles, choice)
        self._frame, shown = frame, unit_values(snapshot, frame, choice, selection)
        self._note_change(snapshot)
        if self._marked[0] is not spec:
            own = getattr(spec.rule, "projection", lambda _: None)
            names = [name for name in spec.projections if getattr(own(name), "inhibitory", False)]
            self._marked = spec, names, [n for n in spec.projections if _is_silent(own(n))]
        canvas.pictures = [
            Picture(
                frame,
                each,
                snapshot.weights,
                frame.clamps(guess.minus_phase(frame) if each.name == "act_m" else frame.phase),
                selection,
                self._earlier,
                self._flash,
                *self._marked[1:],
            )
            for each in shown
        ]
        hint = shown[0].hint if len(shown) == 1 else ""
        judged = guess.is_judged(spec)
        canvas.status = Status(
            frame, verdict, judged, hint, preview is not None, spec.learns, untrained
        )
        canvas.biases = frame.variables.get("bias") == BIAS and getattr(spec.rule, "biases", True)
        canvas.update()

    def refresh(self, snapshot: Snapshot) -> None:
        frame, canvas, unit = snapshot.frame, self.canvas, self._chosen_unit()
        choice = self.chooser.offer(choices(frame), self.options.variable)
        helps = {name: each.help for name, each in frame.variables.items()} | WEIGHTS
        if (told := helps.get(choice, ", ".join(frame.side_by_side))) != self.caption.text():
            self.caption.setText(told)
            self.caption.setToolTip(tip(told))
        possible = possible_looks(snapshot.weights.wiring)
        look = self._look if self._look in possible else "auto"
        canvas.automatic = look == "auto"
        canvas.look = usual_look(snapshot.weights.wiring) if canvas.automatic else look
        self.looks.offer(possible, words=LOOKS)
        self.looks.select(look)
        self._compose(snapshot, choice)
        self.clear_button.setEnabled(bool(frame.layout.named("input")))
        for button in (self.zoom_out, self.fit):
            button.setEnabled(canvas.zoom > 1)

        self.unit_bar.setVisible(unit is not None or not self.theme.projector)
        hint = "Click a unit or drag a wire." if canvas.look == "wires" else "Click a unit."
        hint += " Paint on an input."
        self.unit_caption.setText(unit_name(frame.layout, *unit) if unit else hint)
        for name, button in self.weight_buttons.items():
            button.setChecked(name == choice)
        self.inside_button.setEnabled(bool(self._layer_for_inside()))
        self.inside_button.setChecked(canvas.look == "flat" and bool(canvas.inside))
        self.plot_button.setEnabled(unit is not None)

    def table(self) -> Log:
        """A row for each unit, with every variable and the weights on show."""
        snapshot = self.session.snapshot
        layers, spans = snapshot.layout.layers, snapshot.layout.spans
        places = np.concatenate([np.arange(spans[name].start, spans[name].stop) for name in layers])
        flat = dict(self._frame.units) | {each.name: each.values for each in self.canvas.shown}
        return Log(
            {
                "layer": np.repeat(list(layers), [layer.count for layer in layers.values()]),
                "unit": np.concatenate([np.arange(layer.count) for layer in layers.values()]),
                "name": [
                    name for each in layers.values() for name in each.units or [""] * each.count
                ],
                **{name: values[places] for name, values in flat.items()},
            }
        )
