"""The analyses of a layer before training and now, and their table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, cast, get_args

import numpy as np

from plusphase.analysis.activity import Activity, activity_in, averaging_labels
from plusphase.analysis.layer_analysis import LayerAnalysis
from plusphase.analysis.past import at_epoch
from plusphase.environments.events import NAME
from plusphase.errors import choose, spelled
from plusphase.simulation.log import Log
from plusphase.simulation.simulation import Simulation

Method = Literal["dendrogram", "similarity", "pca"]
METHODS: tuple[Method, ...] = get_args(Method)


def method_named(name: str) -> Method:
    return cast(Method, choose("method", name, METHODS))


@dataclass(frozen=True, eq=False)
class Panel:
    title: str
    analysis: LayerAnalysis


def before_and_now(
    sim: Simulation,
    layer: str,
    environment: str | None,
    label: str | None,
    metric: str,
    linkage: str,
    average: str | None = None,
    epoch: int = 0,
    where: dict[str, str] | None = None,
) -> list[Panel]:
    """The run's first weights, or an earlier epoch's, and its present ones, on the same events.

    A label that this environment lacks gives way to its default.
    """
    epoch = min(epoch, sim.epoch)
    earlier = at_epoch(sim, epoch) if epoch else Simulation(sim.project, sim.seed)
    test = sim.test(environment, epoch=sim.epoch, score=False)
    average = spelled(average or "", averaging_labels(test.events))
    now = activity_in(test, layer, average, where)
    before = activity_in(
        earlier.test(test.environment, epoch=sim.epoch, score=False), layer, average, where
    )
    choices = spelled(label or "", now.labels), metric, linkage
    first = "Starting weights" if sim.project.spec.training.weights else "Untrained"
    first = f"After epoch {epoch:,}" if epoch else first
    panels = [
        Panel(first, LayerAnalysis(_joined(before, sim), *choices)),
        Panel("Current weights", LayerAnalysis(_joined(now, sim), *choices)),
    ]
    for panel in panels:
        for result in ("dendrogram", "similarity", "components"):
            getattr(panel.analysis, result)  # here, and not on the window's thread
    return panels


def _joined(activity: Activity, sim: Simulation) -> Activity:
    """A label that lists several of a layer's units gets an & between them, to read as several."""
    labels = dict(activity.labels)
    for label, texts in activity.labels.items():
        if layer := spelled(label, sim.layout.layers):
            units = set(sim.layout.layers[layer].units)
            labels[label] = [
                " & ".join(text.split()) if text not in units and {*text.split()} <= units else text
                for text in texts
            ]
    return replace(activity, labels=labels)


def describe(analysis: LayerAnalysis) -> str:
    activity = analysis.activity
    count = f"{len(activity.names):,}"
    if len(activity.names) < activity.total:
        count += f" of {activity.total:,}"
    by = "" if analysis.label == NAME else f", by {analysis.label}"
    rows = "events"
    if activity.averaged_by:
        rows = "averages"
        by = "" if analysis.label == activity.averaged_by else by
    return f"{activity.layer}, {count} {rows} of {activity.environment}{by}"


def panel_table(panels: Sequence[Panel], method: Method) -> Log:
    """A row for each event in each panel, with its place in the picture."""
    logs = []
    for panel in panels:
        analysis = panel.analysis
        count = len(analysis.activity.names)
        columns = {"weights": np.full(count, panel.title, object)}
        columns |= {name: np.array(each, object) for name, each in analysis.activity.labels.items()}
        if method == "pca":
            columns |= dict(zip(("pc1", "pc2"), analysis.components.scores.T, strict=True))
        elif method == "similarity":
            back = np.argsort(analysis.similarity.order)
            columns["similarity"] = analysis.similarity.matrix[np.ix_(back, back)]
        else:
            tree = analysis.dendrogram
            joins = np.zeros(2 * count - 1)
            joins[tree.children] = tree.linkage[:, 2:3]
            columns |= {"leaf": np.argsort(tree.order) + 1, "joins_at": joins[:count]}
        columns["distance_ratio"] = np.full(count, analysis.ratio, float)
        logs.append(Log(columns))
    return Log.joined(logs)
