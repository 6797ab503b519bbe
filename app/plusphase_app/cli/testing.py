"""`plusphase test` and `plusphase cluster`: a pass without learning, and what it shows."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from plusphase.errors import PlusphaseError
from plusphase_app.cli import options
from plusphase_app.cli.options import takes
from plusphase_app.cli.output import cell, note_divergence, print_json, print_table, progress, saved
from plusphase_app.cli.run import train as train_to_the_end

if TYPE_CHECKING:
    from plusphase.analysis.layer_analysis import LayerAnalysis
    from plusphase.simulation.outcome import Outcome
    from plusphase.simulation.simulation import Simulation

Train = Annotated[bool, typer.Option("--train", help="Train first.")]
EnvironmentName = Annotated[
    str | None, takes("NAME", "By default, the training environment.", "--env")
]


def run_test(
    project: options.ProjectName,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    weights: options.WeightsFile = None,
    train: Train = False,
    epochs: options.Epochs = None,
    environment: EnvironmentName = None,
    string: Annotated[str | None, takes("S", "Run this string of a grammar's letters.")] = None,
    as_json: options.Json = False,
) -> None:
    """Answer every event of an environment, or a typed string."""
    if environment and string is not None:
        raise PlusphaseError("give --env or --string, not both.")
    sim = prepared(project, settings, seed, weights, train, epochs)
    sim.events(environment)  # a wrong name should not wait for the training
    if train:
        train_to_the_end(sim)
    with note_divergence(sim.divergence):
        if string is None:
            _report_trials(sim, sim.test(environment), as_json)
        else:
            _report_string(sim, string, as_json)


def prepared(
    project: str,
    settings: list[str] | None,
    seed: int,
    weights: str | None,
    train: bool,
    epochs: int | None = None,
) -> "Simulation":
    from plusphase.simulation.simulation import Simulation

    if weights and train:
        raise PlusphaseError("give --weights or --train, not both.")
    chosen = options.open_with_settings(project, settings, epochs)
    with progress("Preparing"):
        sim = Simulation(chosen, seed)
    return sim.load_weights(weights) if weights else sim


def _report_string(sim: "Simulation", string: str, as_json: bool) -> None:
    from plusphase.analysis.strings import run_string

    result = run_string(sim, string)
    more = {"guess": result.guesses, "predicted": result.predicted.tolist()}
    _report_trials(sim, result.outcome, as_json, more, {"legal": result.legal})
    if not as_json:
        print(result.reason)


def _report_trials(
    sim: "Simulation",
    outcome: "Outcome",
    as_json: bool,
    more_columns: dict[str, Any] | None = None,
    more_totals: dict[str, Any] | None = None,
) -> None:
    stats: dict[str, Any] = {
        name: values.tolist() for name, values in outcome.stats.items()
    } | outcome.label_columns
    totals = outcome.totals | (more_totals or {})
    groups = {
        name: [
            dict(zip(sim.project.spec.statistics[name].group_labels(), key, strict=True))
            | {name: total}
            for key, total in by_key.items()
        ]
        for name, by_key in outcome.groups.items()
    }
    if as_json:
        act = {layer: outcome.act(layer).tolist() for layer in outcome.events.layout.layers}
        trials = [
            {"name": name, "stats": _row(stats, trial), "act": _row(act, trial)}
            for trial, name in enumerate(outcome.names)
        ]
        result = {"trials": trials, "totals": totals, "diverged": sim.diverged}
        print_json(result | ({"groups": groups} if groups else {}))
        return
    columns = {"name": outcome.names} | (more_columns or {}) | stats
    print_table([_row(columns, trial) for trial in range(len(outcome.order))])
    print("\n" + ", ".join(f"{name} {cell(value)}" for name, value in totals.items()))
    for rows in filter(None, groups.values()):
        print()
        print_table(rows)


def _row(columns: dict[str, Any], index: int) -> dict[str, Any]:
    return {name: column[index] for name, column in columns.items()}


def cluster(
    project: options.ProjectName,
    layer: Annotated[str, takes("NAME", "The layer whose activity is compared.")],
    settings: options.Settings = None,
    seed: options.Seed = 0,
    weights: options.WeightsFile = None,
    train: Train = False,
    environment: EnvironmentName = None,
    metric: Annotated[
        str, takes("NAME", "euclidean, cityblock, cosine or correlation.")
    ] = "euclidean",
    linkage: Annotated[str, takes("NAME", "average, single, complete or ward.")] = "average",
    label: Annotated[str | None, takes("NAME", "The events' label to group and colour by.")] = None,
    average: Annotated[
        str | None, takes("NAME", "Compare the means for this label's values.")
    ] = None,
    epoch: Annotated[
        int | None, takes("N", "Train, and take the weights after this epoch.")
    ] = None,
    method: Annotated[str, takes("NAME", "dendrogram, similarity or pca.")] = "dendrogram",
    plot: options.PlotFile = None,
    as_json: options.Json = False,
) -> None:
    """Cluster a layer's answers to every event of an environment."""
    import numpy as np

    from plusphase.analysis.activity import layer_activity
    from plusphase.analysis.layer_analysis import LayerAnalysis
    from plusphase.analysis.past import train_until
    from plusphase_app.cli.pictures import check_picture, save_picture
    from plusphase_app.offscreen.figures import analysis_figure
    from plusphase_app.views.cluster.panels import before_and_now, method_named

    if plot_file := options.path_of(plot):
        check_picture(plot_file)
    picture = method_named(method)
    if epoch is not None and (epoch < 0 or weights):
        raise PlusphaseError("--epoch takes a number from 0 up, and does not go with --weights.")
    train = train or epoch is not None
    sim = prepared(project, settings, seed, weights, train)
    # Made before any training too, so that a wrong name does not wait for it.
    analysis = LayerAnalysis(
        layer_activity(sim, layer, environment, average=average), label, metric, linkage
    )
    if train:
        if epoch is None:
            train_to_the_end(sim)
        else:
            sim.warns = False
            with progress("Training"):
                train_until(sim, epoch)
        activity = layer_activity(sim, layer, environment, average=average)
        if sim.diverged and not np.isfinite(activity.values).all():
            with note_divergence(f"{sim.divergence} The layer has no activity left to compare."):
                if as_json:
                    print_json({"labels": activity.names, "linkage": None, "diverged": True})
        analysis = LayerAnalysis(activity, analysis.label, metric, linkage)

    def draw(path: Path) -> None:
        panels = before_and_now(sim, layer, environment, analysis.label, metric, linkage, average)
        made = sim.provenance | {"epoch": sim.epoch, "outcome": sim.divergence}
        save_picture(
            analysis_figure(panels if weights or train else panels[:1], picture, made), path
        )

    with note_divergence(sim.divergence), saved((plot_file, draw)):
        _report_clusters(analysis, picture, sim.diverged, as_json, with_events=not plot)


def _report_clusters(
    analysis: "LayerAnalysis", picture: str, diverged: bool, as_json: bool, with_events: bool
) -> None:
    from plusphase_app.views.cluster.panels import describe

    if as_json:
        print_json(_as_object(analysis, picture) | {"diverged": diverged})
        return
    if with_events:
        print_table(_rows(analysis, picture))
        print()
    print(cell(describe(analysis)))
    for name, ratio in _ratios(analysis).items():
        print(cell(f"distance ratio by {name}: {ratio:.3f}"))


def _ratios(analysis: "LayerAnalysis") -> dict[str, float]:
    ratios = {name: analysis.ratio_by(name) for name in analysis.activity.labels}
    return {name: ratio for name, ratio in ratios.items() if ratio is not None}


def _as_object(analysis: "LayerAnalysis", method: str) -> dict[str, Any]:
    activity = analysis.activity
    result = {
        "labels": activity.names,
        "linkage": analysis.dendrogram.linkage.tolist(),
        "groups": activity.labels[analysis.label],
        "distance_ratio": _ratios(analysis),
        "events": activity.total,
    }
    if method == "pca":
        found = analysis.components
        result["pca"] = {"scores": found.scores.tolist(), "explained": found.explained.tolist()}
    elif method == "similarity":
        alike = analysis.similarity
        result["similarity"] = {"matrix": alike.matrix.tolist(), "order": alike.order.tolist()}
    return result


def _rows(analysis: "LayerAnalysis", method: str) -> list[dict[str, Any]]:
    """The events in the picture's order."""
    from plusphase_app.views.cluster.panels import Panel, panel_table

    table = panel_table([Panel("", analysis)], "pca" if method == "pca" else "dendrogram")
    order = analysis.dendrogram.order if method == "dendrogram" else analysis.similarity.order
    names = dict.fromkeys(
        ["name", analysis.label, *(("pc1", "pc2") if method == "pca" else ("joins_at",))]
    )
    return [{name: table[name][event] for name in names} for event in order]
