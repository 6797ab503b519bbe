"""The commands that make a project from another kind of file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from plusphase.errors import PlusphaseError
from plusphase_app.cli.options import takes

if TYPE_CHECKING:
    from plusphase.project.project import Project

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder for the new project.")]


def new(
    folder: Folder,
    table: Annotated[
        Path,
        takes(
            "TABLE", "A table, or a folder with a subfolder of pictures for each class.", "--from"
        ),
    ],
    target: Annotated[
        list[str] | None, takes("COLUMN", "A column to predict; by default, it is guessed.")
    ] = None,
    inputs: Annotated[
        list[str] | None, takes("COLUMN", "A column to use; by default, the rest.", "--input")
    ] = None,
    algorithm: Annotated[
        str, takes("NAME", "backprop, leabra or xcal, or constraint for a memory.")
    ] = "backprop",
    held_out: Annotated[float, takes("SHARE", "The share of rows kept for testing.")] = 0.2,
    gaps: Annotated[
        str, takes("RULE", "fill the gaps in inputs, skip the rows with gaps, or refuse them.")
    ] = "fill",
    sheet: Annotated[
        str | None, takes("NAME", "A workbook's sheet; by default, the largest.")
    ] = None,
    header: Annotated[
        bool | None,
        typer.Option(help="Whether a row names the columns; by default, it is guessed."),
    ] = None,
) -> None:
    """Make a project that learns a table, or a folder of pictures."""
    from plusphase.files.pictures import read_table_or_pictures
    from plusphase.formats.from_table import chosen_roles, how_read, open_table, project_from_table
    from plusphase.formats.table_memory import MEMORY

    content, name = read_table_or_pictures(table)
    columns = inputs or None, target or None, None
    project = project_from_table(content, name, *columns, algorithm, held_out, gaps, sheet, header)
    _save(project, folder)
    read = open_table(content, name, sheet, header)
    if said := how_read(read):
        typer.echo(said)
    roles = chosen_roles(read, *columns, algorithm)
    width = min(max(len(each.name) for each in roles), 30)
    rule = "fill" if project.spec.algorithm == MEMORY else gaps.casefold()
    for each in roles:
        typer.echo(f"  {each.name:{width}}  {each.role:6}  {each.note(rule)}")
    typer.echo(project.spec.summary)


def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A .proj or .proj.gz file.")],
    folder: Folder,
) -> None:
    """Convert a PDP++ or emergent project."""
    from plusphase.files.disk import read_file
    from plusphase.formats.emergent.importing import import_project

    project = import_project(read_file(file), file.name)
    _save(project, folder)
    for notice in project.spec.notices:
        typer.echo(f"- {notice}")


def _save(project: "Project", folder: Path) -> None:
    from plusphase.files.disk import user_path
    from plusphase.formats.project_save import save_project

    folder = user_path(folder)
    if taken := next(folder.glob("*.proj"), None):
        raise PlusphaseError(f"{folder}: this folder holds {taken.name} already. Choose another.")
    saved = save_project(project, folder / f"{folder.resolve().name}.proj")
    layers = ", ".join(f"{name} ({layer.count})" for name, layer in saved.spec.layers.items())
    typer.echo(f"Wrote {folder / saved.name}.proj, with layers {layers}.")
