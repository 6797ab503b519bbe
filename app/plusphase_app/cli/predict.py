"""`plusphase predict`: a trained network's answers to new rows or pictures."""

from typing import Annotated

import typer

from plusphase.errors import PlusphaseError
from plusphase_app.cli import options
from plusphase_app.cli.options import takes
from plusphase_app.cli.output import ALL_DIVERGED, print_json, print_table, saved
from plusphase_app.cli.run import train as train_to_the_end
from plusphase_app.cli.testing import Train, prepared

MOST_COLUMNS_PRINTED = 12


def predict(
    project: options.ProjectName,
    source: Annotated[str, takes("TABLE", "A table, a picture or a folder of them.", "--from")],
    weights: options.WeightsFile = None,
    train: Train = False,
    out: Annotated[str | None, takes("FILE", "Write the rows and answers as CSV or TSV.")] = None,
    sheet: Annotated[
        str | None, takes("NAME", "A workbook's sheet; by default, the first with the columns.")
    ] = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    epochs: options.Epochs = None,
    as_json: options.Json = False,
) -> None:
    """Answer new rows, which need no target, with a class or a number."""
    from plusphase.display import rows_of
    from plusphase.files.disk import user_path
    from plusphase.files.outputs import LOG, check_distinct, check_output
    from plusphase.files.tables.writing import table_suffix
    from plusphase.simulation.prediction import Predictor

    if not (weights or train):
        raise PlusphaseError("give --weights FILE or --train: an untrained network knows nothing.")
    sim, path = prepared(project, settings, seed, weights, train, epochs), options.path_of(out)
    if path is not None:
        table_suffix(path.name)
        check_distinct([path], [user_path(source)])
        options.check_distinct_files([path], sim.project, weights)
        check_output(path, LOG)
    rows = Predictor(sim.stage.evaluator, source, sheet)  # a mistake should not wait for training
    sim.warns = False
    if train:
        train_to_the_end(sim)
    if sim.diverged:
        typer.echo(f"plusphase: {sim.divergence}", err=True)
        raise typer.Exit(ALL_DIVERGED)
    found = sim.predict(rows)
    for remark in found.remarks:
        typer.echo(f"Note: {remark}", err=True)
    with saved((path, found.save)):
        if as_json:
            print_json({"rows": list(rows_of(found))})
        elif path is None or not path.exists():
            own = [name for name in found if name not in found.answers][:MOST_COLUMNS_PRINTED]
            rows_shown = rows_of({name: found[name] for name in (*own, *found.answers)})
            print_table(list(rows_shown), digits=10)
    if path is not None and not as_json:
        print(f"Wrote {path}: {found.coverage}.")
