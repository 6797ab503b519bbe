"""Events from the rows of a table."""

from contextvars import ContextVar
from typing import Any, Literal, Self

from pydantic import model_validator

from plusphase.environments.encodings import Encodings
from plusphase.environments.events import Events, Scene, Source
from plusphase.environments.text import Text
from plusphase.project.params import KeyedError, param
from plusphase.project.plugins import Environment

GapRule = Literal["fill", "skip", "refuse"]


class SharedTables:
    """The events of one project's tables. No seed changes them, so a batch reads them once."""

    def __init__(self) -> None:
        self._kept: tuple[object, dict[int, Events]] = None, {}

    def events(self, table: "TableEnvironment", scene: Scene) -> Events:
        project, known = self._kept  # one value, since threads share it
        if project is not scene.project:
            self._kept = project, known = scene.project, {}
        if id(table) not in known:
            known[id(table)] = table.read(scene)
        return known[id(table)]


SHARED_TABLES = ContextVar[SharedTables | None]("shared_tables", default=None)


class TableEnvironment(Environment):
    """A table with a row for each event: CSV, TSV, xlsx or one of emergent's.

    Unless `columns` says otherwise, a layer takes the matrix column of its name (`Input[0]`,
    `Input[1]`...), or one column of its name that holds whole patterns, or its units' columns.
    """

    file: str | None = param(None, "The table, in the project's folder.", refers="files")
    sheet: str | None = param(
        None, "A workbook's sheet; by default, the first that has the columns."
    )
    header: bool = param(True, "A row names the columns. If not, they are `column 1` and so on.")
    like: str | None = param(
        None,
        "Another table environment, whose keys hold where this has none.",
        refers="environments",
    )
    columns: dict[str, Encodings] = param(
        {},
        "Each layer's columns in the order of its units: names, or tables with an encoding.",
        refers="layers",
    )
    text: dict[str, Text] = param(
        {}, "For each layer that shows a column of text, how it does.", refers="layers"
    )
    name_column: str | None = param(None, "The column that names the events; by default `name`.")
    sequence_column: str | None = param(
        None, "A sequence starts wherever this column changes; by default `sequence`, if any."
    )
    top_row_first: bool = param(False, "Patterns are pictures written from the top left.")
    gaps: GapRule = param(
        "refuse",
        "fill gives an input's gap the training rows' median, or no category, and leaves out a "
        "row with no target. skip leaves out every row with a gap. refuse names the first gap.",
    )
    held_out: float = param(
        0.0, "The share of rows, or of sequences, kept out of training.", 0, 1, rebuilds=True
    )
    part: Literal["training", "held_out", "all"] = param(
        "training", "Which side of that split this environment gives."
    )
    split: Literal["order", "content"] = param(
        "order",
        "What gives a row its side: its place in the file, or what it holds.",
        rebuilds=True,
    )
    split_columns: list[str] = param(
        [],
        "In a split by content, the columns that decide; by default, the inputs do.",
        rebuilds=True,
    )
    stratify: str | None = param(
        None,
        "In a split by order, a column whose values each give that share of their rows.",
        rebuilds=True,
    )
    split_seed: int = param(
        0, "Picks the held-out rows, the same in every run.", 0, 2**31, rebuilds=True
    )

    @model_validator(mode="after")
    def _has_file(self) -> Self:
        if self.file is None and self.like is None:
            raise KeyedError("file", "this key is missing.")
        for layer in self.text.keys() & self.columns.keys():
            raise KeyedError(f"text.{layer}", "this layer is listed under `columns` too.")
        return self

    @property
    def named_columns(self) -> list[str]:
        """The columns that `columns` and `text` give to layers."""
        encoded = [each.column for listed in self.columns.values() for each in listed]
        return encoded + [each.column for each in self.text.values()]

    def source(self, scene: Scene) -> Source:
        # Only the project's own tables are sure to live as long as it does, and keep their `id`.
        shared, own = SHARED_TABLES.get(), scene.project.spec.environments.values()
        is_own = any(each is self for each in own)
        events = shared.events(self, scene) if shared and is_own else self.read(scene)
        return lambda epoch, rng: events

    def read(self, scene: Scene) -> Events:
        from plusphase.environments.table_rows import TableRows

        rows = TableRows(self, scene)
        events = rows.events(rows.given())
        for code in rows.codes.values():
            events = code.shifted(events, scene) if code.text.shift else events
        return events

    def leaks(self, name: str, before: Any, after: Any) -> bool:
        from plusphase.environments.table_rows import reshuffled

        return bool(self.held_out) and reshuffled(name, before, after)
