"""A layer's patterns under the untrained and the current weights, side by side.

Once Cluster Run is pressed, it follows the weights whenever training rests.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu

from plusphase.analysis.activity import averaging_labels
from plusphase.analysis.clusters import LINKAGES, Linkage, checked_linkage
from plusphase.analysis.distances import METRICS, Metric
from plusphase.environments.events import NAME
from plusphase.errors import PlusphaseError, choose
from plusphase.project.params import Params, param
from plusphase.simulation.log import Log
from plusphase_app.session.session import Session
from plusphase_app.session.snapshot import Snapshot
from plusphase_app.views.base import Offer
from plusphase_app.views.canvas_view import CanvasView
from plusphase_app.views.cluster.canvas import ClusterCanvas
from plusphase_app.views.cluster.panels import (
    Method,
    Panel,
    before_and_now,
    method_named,
    panel_table,
)
from plusphase_app.views.options import ShownEvents
from plusphase_app.widgets.labels import menu_text

HELP = "Compare a layer's patterns before training and now"
HINT = "Cluster Run shows which events a layer treats as alike, before training and now."
EARLIER = "Earlier weights"
METHOD_BUTTONS = {
    "dendrogram": ("file-tree-outline", "Dendrogram"),
    "similarity": ("checkerboard", "Similarity matrix"),
    "pca": ("chart-scatter-plot", "Principal components"),
}


class ClusterOptions(ShownEvents):
    layer: str | None = param(None, "The layer; by default, the first hidden.", refers="layers")
    label: str | None = param(None, "The events' label that colours and groups them.")
    average: str | None = param(None, "A label: compare the mean pattern for each of its values.")
    where: dict[str, str] = param({}, "In its own environment, keep only events with these labels.")
    epoch: int = param(0, "The epoch whose weights stand beside the current ones.", 0)
    method: Method = param("dendrogram", "The picture.")
    metric: Metric = param("euclidean", "The distance between two patterns.")
    linkage: Linkage = param("average", "The distance between two clusters.")


class ClusterView(CanvasView[ClusterCanvas]):
    Options = ClusterOptions
    options: ClusterOptions
    offers = (
        Offer("cluster_run", "Cluster Run", "file-tree-outline", HELP),
        Offer("label_by", "Colour by label", "palette-outline", on_toolbar=False),
        Offer("average_by", "Average by label", "sigma", on_toolbar=False),
        Offer("compare_epoch", "Compare with an epoch", "history", on_toolbar=False),
        Offer("method", "Choose the analysis", "chart-scatter-plot", on_toolbar=False),
    )

    def __init__(self, session: Session, options: Params) -> None:
        super().__init__(session, options)
        self.build(ClusterCanvas())
        checked_linkage(self.options.linkage, self.options.metric)
        self.chosen: dict[str, str] = {
            key: getattr(self.options, key) or ""
            for key in ("environment", "label", "average", "metric", "linkage")
        }
        self.epoch = self.options.epoch
        self._known_labels: list[str] = []
        """What the events can be averaged by. Averaging leaves some out of the picture."""
        self._asked: int | None = None
        """The version of the weights that were last analysed."""
        self._label_must_exist = bool(self.options.label)
        self._average_must_exist = bool(self.options.average)
        bar = self.bar
        self.methods = {
            name: bar.button(icon, help, partial(self.method, name), checkable=True)
            for name, (icon, help) in METHOD_BUTTONS.items()
        }
        self.layers = bar.chooser("The layer", self.cluster_run)
        self.labels = bar.chooser("Colour by", lambda: self.label_by(self.labels.chosen))
        bar.row.addStretch()
        self.zoom_button = bar.button(
            "magnify-plus-outline",
            "Zoom to single events, or double-click a leaf",
            lambda: self.canvas.magnify(self.zoom_button.isChecked()),
            checkable=True,
        )
        self.more_button = bar.button(
            "tune", "Environment, averages, epoch, metric and linkage", self._show_menu
        )
        self.menu = QMenu(self)
        self.canvas.magnified.connect(self.zoom_button.setChecked)
        self.canvas.hint = HINT
        self.canvas.run_button.clicked.connect(lambda: self.cluster_run())
        self.labels.hide()
        self._show_method(self.options.method)

    def cluster_run(self, layer: str = "") -> None:
        snapshot = self.session.snapshot
        self._offer(snapshot)
        if layer:
            self.layers.select(choose("layer", layer, self.layers.options))
        self._asked = snapshot.weights_version
        chosen, epoch = self.chosen | {"layer": self.layers.chosen}, self.epoch
        own = chosen["environment"] == (self.options.environment or "")
        where = self.options.where if own else None
        if not self.canvas.figure.panels:
            self._show_hint("Testing every event…")
        self.session.ask(
            ("cluster", id(self)),
            lambda sim: (
                before_and_now(sim, epoch=epoch, where=where, **chosen),
                list(averaging_labels(sim.events(chosen["environment"]))),
            ),
            self._answered,
            failed=self._show_hint,
        )

    def label_by(self, name: str = "") -> None:
        """Colour by this label or, without one, by the next."""
        known = self.labels.options
        following = known[(self.labels.currentIndex() + 1) % len(known)] if known else ""
        self.chosen["label"], self._label_must_exist = name or following, bool(name)
        self.cluster_run()

    def average_by(self, name: str = "") -> None:
        """Compare the means for this label's values or, without one, single events."""
        self.chosen["average"], self._average_must_exist = name, bool(name)
        self.cluster_run()

    def compare_epoch(self, epoch: str = "0") -> None:
        if not epoch.strip().isdecimal():
            raise PlusphaseError(f"an epoch is a whole number from 0 up, not '{epoch}'.")
        self.epoch = int(epoch)
        self.cluster_run()

    def method(self, name: str = "dendrogram") -> None:
        self._show_method(method_named(name))
        if self._asked != self.session.snapshot.weights_version:
            self.cluster_run()

    def _show_method(self, method: Method) -> None:
        for name, button in self.methods.items():
            button.setChecked(name == method)
        self.zoom_button.setEnabled(method == "dendrogram")
        self.canvas.change(method=method)

    def _offer(self, snapshot: Snapshot) -> None:
        layout, spec = snapshot.layout, snapshot.project.spec
        usual = [*layout.named("hidden"), *reversed(layout.layers)][0]
        wanted = self.options.layer
        self.layers.offer(layout.layers, wanted if wanted in layout.layers else usual)
        if self.chosen["environment"] not in spec.environments:
            self.chosen["environment"] = ""

    def refresh(self, snapshot: Snapshot) -> None:
        layer = self.layers.chosen
        self._offer(snapshot)
        if layer != self.layers.chosen:  # it is gone, and nobody asked for another
            self._asked = None
            self.session.tasks.drop(("cluster", id(self)))
            self._show_hint(HINT)
        if self._asked in (None, snapshot.weights_version):
            return
        panels = self.canvas.figure.panels
        if not snapshot.running:
            self.cluster_run()
        elif panels and panels[1].title != EARLIER:
            self.canvas.change(panels=[panels[0], replace(panels[1], title=EARLIER)])

    def _answered(self, answer: tuple[list[Panel], list[str]]) -> None:
        panels, self._known_labels = answer
        analysis, before = panels[0].analysis, self.canvas.figure
        self.labels.offer(analysis.activity.labels)
        self.labels.select(analysis.label)
        self.labels.setVisible(len(analysis.activity.labels) > 1)
        same = before.panels and before.panels[0].analysis.groups.names == analysis.groups.names
        self.canvas.change(panels=panels, highlighted=before.highlighted if same else None)
        must_exist, self._label_must_exist = self._label_must_exist, False
        average_must_exist, self._average_must_exist = self._average_must_exist, False
        if must_exist and not analysis.activity.averaged_by:
            analysis.activity.label_name(self.chosen["label"])
        if average_must_exist:
            choose("label", self.chosen["average"], self._known_labels)

    def _show_hint(self, text: str) -> None:
        self.canvas.hint = text
        self.canvas.change(panels=(), highlighted=None)

    def _show_menu(self) -> None:
        spec = self.session.project.spec
        environment = self.chosen["environment"] or spec.training_environment
        self.menu.deleteLater()
        self.menu = QMenu(self)
        self._submenu(
            "Environment", spec.environments, environment, partial(self._choose, "environment")
        )
        averages = dict.fromkeys(["", *self._known_labels, NAME])
        self._submenu("Average by", averages, self.chosen["average"], self.average_by)
        latest = self.session.snapshot.epoch
        round_numbers = (first * 10**power for power in range(9) for first in (1, 2, 5))
        epochs = sorted({0, self.epoch, *(each for each in round_numbers if each < latest)})
        self._submenu("Compare with epoch", map(str, epochs), str(self.epoch), self.compare_epoch)
        for key, values in (("metric", METRICS), ("linkage", LINKAGES)):
            self._submenu(key.capitalize(), values, self.chosen[key], partial(self._choose, key))
        self.menu.popup(self.more_button.mapToGlobal(self.more_button.rect().bottomLeft()))

    def _submenu(
        self, title: str, values: Iterable[str], current: str, picked: Callable[[str], None]
    ) -> None:
        submenu = self.menu.addMenu(menu_text(f"{title}: {current or 'none'}"))
        for value in values:
            action = submenu.addAction(menu_text(value or "none"), partial(picked, value))
            action.setCheckable(True)
            action.setChecked(value == current)

    def _choose(self, key: str, value: str) -> None:
        self.chosen[key] = value
        if self.chosen["linkage"] == "ward" and self.chosen["metric"] != "euclidean":
            self.chosen |= {"metric": "euclidean"} if key == "linkage" else {"linkage": "average"}
        self.cluster_run()

    def table(self) -> Log | None:
        figure = self.canvas.figure
        return panel_table(figure.panels, figure.method) if figure.panels else None
