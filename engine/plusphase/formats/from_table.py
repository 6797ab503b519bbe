"""Making a project that is ready to train from a user's table."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from os import PathLike
from pathlib import PureWindowsPath
from typing import Any, get_args

from plusphase.environments.events import Scene
from plusphase.environments.table import GapRule, TableEnvironment
from plusphase.environments.table_rows import TableRows
from plusphase.errors import PlusphaseError, choose
from plusphase.files.names import fresh_name
from plusphase.files.pictures import read_table_or_pictures
from plusphase.files.tables.in_memory import columns_of, file_of
from plusphase.files.tables.reading import guess_table
from plusphase.files.tables.table import Table
from plusphase.formats.column_roles import ColumnRole, Role, guess_roles
from plusphase.formats.table_layers import MOST_OWN_LAYERS, LayerPlan
from plusphase.formats.table_memory import MEMORY, memory_tables
from plusphase.formats.table_network import ALGORITHMS, network_tables
from plusphase.formats.table_split import complete_rows, plan_split
from plusphase.network.layout import Layout
from plusphase.project.project import Project

GAP_RULES: tuple[str, ...] = get_args(GapRule)


@lru_cache(maxsize=1)
def open_table(content: bytes, name: str, sheet: str | None, header: bool | None) -> Table:
    """The table as a new project will read it. A sheet or a header left as None is guessed."""
    file = unicodedata.normalize("NFC", PureWindowsPath(name).name)
    return guess_table(content, file, sheet, header)


def how_read(table: Table) -> str:
    """Sentences for the user on the sheet, the header and any totals that were left out."""
    sentences = []
    if others := [each for each in table.sheets if each != table.sheet]:
        sentences.append(f"The sheet {table.sheet} is used, and not {', '.join(others)[:200]}.")
    if not table.headed:
        sentences.append("The first row is read as data, so the columns are numbered.")
    if table.totals:
        sentences.append(f"The totals below row {table.rows[-1]:,} are left out.")
    return " ".join(sentences)


def new_project(
    rows: Any,
    target: str | Sequence[str] | None = None,
    inputs: str | Sequence[str] | None = None,
    **options: Any,
) -> Project:
    """A project that learns a table's file, a folder of pictures, a DataFrame or named arrays.

    The options are those of `project_from_table`.
    """
    if isinstance(rows, str | PathLike):
        content, name = read_table_or_pictures(rows)
    else:
        (content, name), options = file_of(columns_of(rows), "table"), {"header": True} | options
    columns = ([each] if isinstance(each, str) else each for each in (inputs, target))
    return project_from_table(content, name, next(columns), next(columns), **options)


def project_from_table(
    content: bytes,
    name: str,
    inputs: Sequence[str] | None = None,
    targets: Sequence[str] | None = None,
    name_column: str | None = None,
    algorithm: str = "backprop",
    held_out: float = 0.2,
    gaps: str = "fill",
    sheet: str | None = None,
    header: bool | None = None,
) -> Project:
    """Columns left as None are guessed, as by `guess_roles`; a `name_column` of "" means none."""
    table = open_table(content, name, sheet, header)
    file, gaps = table.name, choose("rule for gaps", gaps, GAP_RULES)
    if len(table) < 2:
        raise PlusphaseError(f"{file}: a table needs at least two rows below its header.")
    if not 0 <= held_out < 1:
        raise PlusphaseError(f"the held-out share should be from 0 to under 1, not {held_out}.")
    title = fresh_name(file.partition(".")[0], (), "table")
    algorithm = choose("algorithm for a table", algorithm, (*ALGORITHMS, MEMORY))
    roles = chosen_roles(table, inputs, targets, name_column, algorithm)
    if algorithm == MEMORY:
        used = [each for each in roles if each.role != "unused"]
        return Project(title, {"format": 1} | memory_tables(table, used))
    features, outputs = ([e for e in roles if e.role == role] for role in ("input", "target"))
    for listed, order in (features, inputs), (outputs, targets):
        places = {each.strip().casefold(): place for place, each in enumerate(order or ())}
        listed.sort(key=lambda each: places.get(each.name.casefold(), 0))
    # The order of the input layers, which a split by content follows.
    features.sort(key=lambda each: ("matrix", "number", "category").index(each.kind))
    environment: dict[str, Any] = {"kind": "table", "file": file, "order": "auto"}
    environment |= {"sheet": table.sheet} if len(table.sheets) > 1 else {}
    environment |= {} if table.headed else {"header": False}
    if naming := [each.name for each in roles if each.role == "name"]:
        environment["name_column"] = naming[0]
    environment["gaps"] = gaps
    usable = complete_rows(table, {"fill": outputs, "skip": features + outputs, "refuse": []}[gaps])
    keys, held, remark = plan_split(table, usable, features, outputs, held_out)
    plan = LayerPlan(table, usable & ~held)
    plan.add_inputs(features)
    plan.add_targets(outputs)
    environment |= keys | ({"top_row_first": True} if plan.picture else {})
    learned = ", ".join(each.name for each in outputs)
    learned = learned[:80] if len(outputs) <= MOST_OWN_LAYERS else f"{len(outputs):,} columns"
    summary = f"Learns {learned} from {usable.sum():,} rows{remark}"
    if left := len(table) - int(usable.sum()):
        summary += (
            f" {left:,} more {'has a gap and is' if left == 1 else 'have gaps and are'} left out."
        )
    tables = network_tables(plan.layers, environment, algorithm, int(usable.sum()))
    project = Project(title, {"format": 1, "summary": summary} | tables, {file: content})
    # A bad cell should stop this step, not the first run.
    scene = Scene(project, Layout(project.spec.layers, {}), seed=0)
    project.spec.environments["train"].source(scene)
    if isinstance(test := project.spec.environments.get("held_out"), TableEnvironment):
        TableRows(test, scene).given()
    return project


def chosen_roles(
    table: Table,
    inputs: Sequence[str] | None,
    targets: Sequence[str] | None,
    naming: str | None,
    algorithm: str = "",
) -> list[ColumnRole]:
    """Every column's role, as chosen or else as guessed."""
    roles = {each.name: each for each in guess_roles(table)}

    def named(names: Sequence[str] | None) -> list[str]:
        try:
            return list(dict.fromkeys(choose("column", each, roles) for each in names or ()))
        except PlusphaseError as error:
            raise PlusphaseError(f"{table.name}: {error}") from None

    def guessed(*wanted: str) -> list[str]:
        given = {*features, *outputs, naming}
        return [name for name, each in roles.items() if each.role in wanted and name not in given]

    features, outputs = named(inputs), named(targets)
    naming = (
        next(iter(guessed("name")), None) if naming is None else naming and table.column(naming)
    )
    if algorithm.casefold() == MEMORY:  # it has no targets: any column may be cued or retrieved
        features += outputs + (guessed("input", "target") if inputs is None else [])
        kept: dict[str | None, Role] = dict.fromkeys(features, "input")
        kept[naming] = "name"
        return [each.used_as(kept.get(name, "unused"), "") for name, each in roles.items()]
    if targets is None:
        outputs = guessed("target") or guessed("input")[-1:]
    if inputs is None:
        features = guessed("input", "target")
    if not features or not outputs:
        idle = [f" {e.name}: {e.note('')}." for e in roles.values() if e.role in ("name", "unused")]
        raise PlusphaseError(
            f"{table.name}: a network needs a column for input and another for its target. "
            f"The columns are: {', '.join(roles)[:200]}.{''.join(idle[:4])}"
        )
    if both := set(features) & set(outputs):
        raise PlusphaseError(f"{table.name}: '{min(both)}' cannot be both an input and a target.")
    for column in (*features, *outputs):
        if roles[column].kind == "text":
            raise PlusphaseError(f"{table.name}: column '{column}' holds {roles[column].holds}.")
        if roles[column].kind == "category" and not roles[column].values:
            raise PlusphaseError(f"{table.name}: column '{column}' is empty.")
    final: dict[str | None, Role] = {naming: "name"}
    final |= dict.fromkeys(features, "input")
    final |= dict.fromkeys(outputs, "target")
    result = []
    for name, each in roles.items():
        role = final.get(name, "unused")
        asked = {"input": inputs, "target": targets}.get(role, True) is not None
        why = "the last usable column" if role == "target" else ""
        result.append(each.used_as(role) if asked or role == each.role else each.used_as(role, why))
    return result
