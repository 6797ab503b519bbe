"""`plusphase test`: a pass without learning."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from plusphase.errors import PlusphaseError
from plusphase_app.cli import options
from plusphase_app.cli.output import cell, note_divergence, print_json, print_table, progress
from plusphase_app.cli.run import train as train_to_the_end

if TYPE_CHECKING:
    from plusphase.simulation.outcome import Outcome
    from plusphase.simulation.simulation import Simulation


def run_test(
    project: options.ProjectName,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    weights: options.WeightsFile = None,
    train: Annotated[bool, typer.Option("--train", help="Train first.")] = False,
    epochs: options.Epochs = None,
    environment: options.EnvironmentName = None,
    string: Annotated[
        str | None, typer.Option(metavar="S", help="Run this string of a grammar's letters.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Answer every event of an environment, or a typed string."""
    from plusphase.simulation.simulation import Simulation

    if weights and train:
        raise PlusphaseError("give --weights or --train, not both.")
    if environment and string is not None:
        raise PlusphaseError("give --env or --string, not both.")
    chosen = options.open_with_settings(project, settings, epochs)
    with progress("Preparing"):
        sim = Simulation(chosen, seed)
    sim.events(environment)  # a wrong name should not wait for the training
    if weights:
        sim.load_weights(weights)
    if train:
        train_to_the_end(sim)
    with note_divergence(sim.divergence):
        if string is None:
            _report(sim.test(environment), sim.diverged, as_json)
        else:
            _report_string(sim, string, as_json)


def _report_string(sim: "Simulation", string: str, as_json: bool) -> None:
    from plusphase.analysis.strings import run_string

    result = run_string(sim, string)
    more = {"guess": result.guesses, "predicted": result.predicted.tolist()}
    _report(result.outcome, sim.diverged, as_json, more, {"legal": result.legal})
    if not as_json:
        print(result.reason)


def _report(
    outcome: "Outcome",
    diverged: bool,
    as_json: bool,
    more_columns: dict[str, Any] | None = None,
    more_totals: dict[str, Any] | None = None,
) -> None:
    stats = {name: values.tolist() for name, values in outcome.stats.items()}
    totals = outcome.totals | (more_totals or {})
    if as_json:
        act = {layer: outcome.act(layer).tolist() for layer in outcome.events.layout.layers}
        trials = [
            {"name": name, "stats": _row(stats, trial), "act": _row(act, trial)}
            for trial, name in enumerate(outcome.names)
        ]
        print_json({"trials": trials, "totals": totals, "diverged": diverged})
        return
    columns = {"name": outcome.names} | (more_columns or {}) | stats
    print_table([_row(columns, trial) for trial in range(len(outcome.order))])
    print("\n" + ", ".join(f"{name} {cell(value)}" for name, value in totals.items()))


def _row(columns: dict[str, Any], index: int) -> dict[str, Any]:
    return {name: column[index] for name, column in columns.items()}
