"""`plusphase run` and `plusphase weights`: training without a window."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from plusphase.errors import PlusphaseError
from plusphase_app.cli import options
from plusphase_app.cli.options import takes
from plusphase_app.cli.output import note_divergence, print_json, print_table, progress, saved
from plusphase_app.cli.pictures import check_picture, save_picture
from plusphase_app.offscreen.figures import batch_figure

if TYPE_CHECKING:
    from plusphase.runs.batch import Batch
    from plusphase.simulation.simulation import Simulation

RUN_FIELDS = (
    "seed",
    "epochs",
    "first_zero",
    "met_criterion",
    "diverged",
    "trials",
    "cycles",
    "seconds",
)


def run(
    project: options.ProjectName,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    runs: options.Runs = 1,
    jobs: options.Jobs = None,
    epochs: options.Epochs = None,
    weights: options.WeightsFile = None,
    save_weights: Annotated[str | None, takes("FILE", "Save the last run's weights.")] = None,
    log: Annotated[
        str | None, takes("FILE", "Write every run's epochs: .csv, .tsv or .dat.")
    ] = None,
    trial_log: Annotated[str | None, takes("FILE", "Write the last run's trials.")] = None,
    plot: options.PlotFile = None,
    as_json: options.Json = False,
) -> None:
    """Train a project once or many times."""
    from plusphase.files.outputs import LOG, WEIGHTS, check_output
    from plusphase.files.tables.writing import table_suffix
    from plusphase.runs.batch import Batch, Run, run_each, seeds_of
    from plusphase.simulation.simulation import Simulation

    chosen = options.open_with_settings(project, settings, epochs)
    files = [options.path_of(name) for name in (save_weights, log, trial_log, plot)]
    options.check_distinct_files(files, chosen, weights)
    weights_file, log_file, trial_file, plot_file = files
    if weights_file:
        check_output(weights_file, WEIGHTS)
    for path in filter(None, (log_file, trial_file)):
        table_suffix(path.name)
        check_output(path, LOG)
    if plot_file:
        check_picture(plot_file)
    seeds = seeds_of(chosen, runs, seed)
    with progress("Preparing"):
        last = Simulation(chosen, seeds[-1])
        start = last.load_weights(weights).weight_set() if weights else None
        chosen = last.project  # weights may bring settings with them
        start = start and replace(start, file=str(last.provenance["weights"]))
    last.trials_kept = math.inf if trial_log else 0
    # A batch keeps no networks, so a run whose network is wanted is made here.
    keep_last = len(seeds) == 1 or bool(save_weights or trial_log)
    work = [(chosen, each) for each in (seeds[:-1] if keep_last else seeds)]
    finished = []
    with progress("Runs", len(work)) as report:
        for result in run_each(work, jobs, start, count=len(work)):
            finished.append(result)
            report(len(finished))
    if keep_last:
        finished.append(Run.of(train(last)))
    batch = Batch(chosen, finished)
    message = batch.divergence
    if last.diverged and weights_file:
        message += f" {weights_file} was not written, as the last run diverged."
        weights_file = None
    with (
        note_divergence(message, batch.diverged == len(finished)),
        saved(
            (weights_file, last.save_weights),
            (log_file, lambda path: batch.epoch_log.save(path)),
            (trial_file, lambda path: last.trial_log.save(path)),
            (plot_file, lambda path: save_picture(batch_figure(batch), path)),
        ),
    ):
        _report(batch, as_json)


def train(sim: "Simulation") -> "Simulation":
    sim.warns = False
    with progress("Epochs", sim.project.spec.most_epochs) as report:
        while not sim.done:
            report(sim.run_for(0.05).epoch)
    return sim


def _report(batch: "Batch", as_json: bool) -> None:
    rows = [{name: getattr(each, name) for name in RUN_FIELDS} for each in batch.runs]
    pairs = zip(rows, batch.runs, strict=True)
    if as_json:
        runs = [row | {"final": each.final} for row, each in pairs]
        print_json({"runs": runs, "summary": batch.summary})
        return
    if not batch.diverged:
        for row in rows:
            del row["diverged"]
    print_table([row | each.final for row, each in pairs])
    if len(rows) > 1:
        print()
        print_table([{"statistic": name} | values for name, values in batch.summary.items()])


def remake_weights(
    project: options.ProjectName,
    out: Annotated[str | None, takes("DIR", "By default, the project's folder.")] = None,
) -> None:
    """Train again the weights that come with a project."""
    from plusphase.editing.weights import KEPT
    from plusphase.runs.weight_recipes import destination, may_replace, remake

    chosen = options.open_with_settings(project, None)
    folder = options.path_of(out) or (chosen.path and chosen.path.parent)
    if folder is None or not chosen.spec.weights:
        raise PlusphaseError(f"{chosen.name} declares no trained weights.")
    wanted, refusals = [], []
    for name, recipe in chosen.spec.weights.items():
        if name == KEPT and not may_replace(chosen.files[recipe.file], name):
            typer.echo(f"{recipe.file} was kept by Save, and is left as it is.", err=True)
            continue
        try:
            destination(chosen, name, folder)
            wanted.append(name)
        except PlusphaseError as error:
            refusals.append(str(error))
    if refusals or not wanted:
        raise PlusphaseError("\n".join(refusals) or f"{chosen.name} has no recipe for weights.")
    for name in wanted:
        sim, path = remake(chosen, name, folder)
        print(f"{path}: seed {sim.seed}, {sim.epoch} epochs")
