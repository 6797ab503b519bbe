"""`plusphase sweep` and `plusphase experiment`: combinations of settings, over the same seeds."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from plusphase.errors import PlusphaseError
from plusphase_app.cli import options
from plusphase_app.cli.options import takes
from plusphase_app.cli.output import cell, note_divergence, print_json, print_table, progress, saved

if TYPE_CHECKING:
    from plusphase.runs.sweeps.results import Results, Sweep
    from plusphase.simulation.log import Log

INTERRUPTED = 130

TableFile = Annotated[
    str | None, takes("FILE", "Write each run as it ends; resume from those there.")
]
Scheduler = Annotated[str | None, takes("ADDRESS", "Run on this Dask cluster.")]


def sweep(
    project: options.ProjectName,
    vary: Annotated[
        list[str],
        takes(
            "NAME=V1,V2,...",
            "A setting and its values; repeat it for a grid. With decimal commas, put "
            "semicolons between the values.",
        ),
    ],
    settings: options.Settings = None,
    seed: options.Seed = 0,
    runs: options.Runs = None,
    jobs: options.Jobs = None,
    epochs: options.Epochs = None,
    out: TableFile = None,
    scheduler: Scheduler = None,
    measure: Annotated[str | None, takes("NAME", "What to summarise and plot.")] = None,
    plot: options.PlotFile = None,
    as_json: options.Json = False,
) -> None:
    """Train a project under every combination of some values."""
    from plusphase.runs.sweeps.grid import Grid
    from plusphase.runs.sweeps.results import Sweep
    from plusphase.runs.sweeps.running import fill
    from plusphase_app.cli.pictures import check_picture, save_picture
    from plusphase_app.offscreen.figures import sweep_figure

    if len(values := dict(options.split_setting(each, "--vary") for each in vary)) < len(vary):
        raise PlusphaseError("--vary names one setting twice. Give all its values at once.")
    chosen = options.open_with_settings(project, settings, epochs)
    table_file, plot_file = options.path_of(out), options.path_of(plot)
    options.check_distinct_files([table_file, plot_file], chosen)
    if plot_file:
        check_picture(plot_file)
        if len(values) > 2:
            raise PlusphaseError("--plot shows one or two varied settings, not more.")
    found = Sweep(Grid.of(chosen, values, runs, seed))
    shown = found.measure(measure)
    unwritten = _filled(found, out, lambda report: fill(found, table_file, jobs, scheduler, report))
    with (
        note_divergence(found.divergence, found.diverged == len(found.grid)),
        saved(
            (plot_file, lambda path: save_picture(sweep_figure(found, shown), path)),
            failure=unwritten,
        ),
    ):
        _report(found, shown, as_json)


def experiment(
    project: options.ProjectName,
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="By default, the first.")
    ] = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    runs: options.Runs = None,
    jobs: options.Jobs = None,
    out: TableFile = None,
    plot: options.PlotFile = None,
    scheduler: Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Run one of a project's experiments."""
    from plusphase.runs.experiments.design import Design
    from plusphase.runs.experiments.results import ExperimentResults
    from plusphase.runs.experiments.running import fill
    from plusphase_app.cli.pictures import check_picture, save_picture
    from plusphase_app.offscreen.figures import experiment_figure

    chosen = options.open_with_settings(project, settings)
    table_file, plot_file = options.path_of(out), options.path_of(plot)
    options.check_distinct_files([table_file, plot_file], chosen)
    if plot_file:
        check_picture(plot_file)
    found = ExperimentResults(Design.of(chosen, name, runs, seed))
    if name is None and len(known := chosen.spec.experiments) > 1:
        typer.echo(f"This is {found.design.name}, the first of: {', '.join(known)}.", err=True)
    unwritten = _filled(found, out, lambda report: fill(found, table_file, jobs, scheduler, report))
    with (
        note_divergence(found.divergence, found.diverged == len(found.grid)),
        saved(
            (plot_file, lambda path: save_picture(experiment_figure(found), path)),
            failure=unwritten,
        ),
    ):
        if as_json:
            print_json({"rows": _rows(found.table)})
        else:
            print_table(_rows(found.summary()))


def _filled(
    found: "Results", out: str | None, fill: Callable[[Callable[[object], None]], object]
) -> Exception | None:
    """Do the runs under a progress bar. Give the error if their file could not take them."""
    from plusphase.runs.sweeps.journal import TableNotWritten

    total, unwritten = len(found.grid), None
    try:
        with progress("Runs", total) as report:
            fill(lambda _: report(found.finished))
    except TableNotWritten as error:
        unwritten = error
    except KeyboardInterrupt:
        kept = f"The same command resumes from {out}." if out else "--out FILE would keep them."
        typer.echo(f"Stopped after {found.finished} of {total} runs. {kept}", err=True)
        raise typer.Exit(INTERRUPTED) from None
    if found.resumed:
        typer.echo(f"{found.resumed} of {total} runs were already in {out}.", err=True)
    return unwritten


def _report(found: "Sweep", shown: str, as_json: bool) -> None:
    summary = _rows(found.summary(shown))
    if as_json:
        print_json({"runs": _rows(found.table), "summary": summary})
    else:
        names = [axis.name for axis in found.grid.axes]
        print_table([row | {name: cell(str(row[name])) for name in names} for row in summary])


def _rows(log: "Log") -> list[dict[str, Any]]:
    from plusphase.display import rows_of

    return list(rows_of(log))
