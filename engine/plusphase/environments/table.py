"""Events from the rows of a table."""

import random
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from plusphase.arrays import Flags, Floats
from plusphase.environments.encodings import Encoding, Encodings, by_cell
from plusphase.environments.events import Events, Scene, Source
from plusphase.environments.patterns import read_pattern
from plusphase.errors import PlusphaseError, spelled
from plusphase.formats.tables import Table, read_table
from plusphase.network.layout import PATTERNED
from plusphase.project.params import KeyedError, param
from plusphase.project.plugins import Environment
from plusphase.project.spec import Layer

MOST_VALUES = 200_000_000
"""Rows times units."""
MOST_LABELS = 50

cached_table = lru_cache(maxsize=8)(read_table)
"""Every run of a batch builds its source again."""


class TableEnvironment(Environment):
    """A table with a row for each event: CSV, TSV, xlsx or one of emergent's.

    Unless `columns` says otherwise, a layer takes the matrix column of its name (`Input[0]`,
    `Input[1]`...), or one column of its name that holds whole patterns, or its units' columns.
    """

    file: str | None = param(None, "The table, in the project's folder.", refers="files")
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
    name_column: str | None = param(None, "The column that names the events; by default `name`.")
    sequence_column: str | None = param(
        None, "A sequence starts wherever this column changes; by default `sequence`, if any."
    )
    top_row_first: bool = param(False, "Patterns are pictures written from the top left.")
    held_out: float = param(0.0, "The share of rows, or of sequences, kept out of training.", 0, 1)
    part: Literal["training", "held_out", "all"] = param(
        "training", "Which side of that split this environment gives."
    )
    stratify: str | None = param(None, "A column whose values each give that share of their rows.")
    split_seed: int = param(0, "Picks the held-out rows, the same in every run.", 0, 2**31)

    @model_validator(mode="after")
    def _has_file(self) -> Self:
        if self.file is None and self.like is None:
            raise KeyedError("file", "this key is missing.")
        return self

    def source(self, scene: Scene) -> Source:
        events = self.completed(scene)._events(scene)
        return lambda epoch, rng: events

    def completed(self, scene: Scene) -> "TableEnvironment":
        if self.like is None:
            return self
        model = scene.project.spec.environments[self.like]
        if not isinstance(model, TableEnvironment) or model.like is not None:
            raise PlusphaseError(f"like: {self.like} should be a table with a file of its own.")
        return model.model_copy(update={key: getattr(self, key) for key in self.model_fields_set})

    def _events(self, scene: Scene) -> Events:
        name = str(self.file)
        table = cached_table(scene.project.files[name], name)
        if not len(table):
            raise PlusphaseError(f"{name}: there are no rows below the header.")
        if len(table) * scene.layout.pattern_width > MOST_VALUES:
            raise PlusphaseError(f"{name}: rows times units is over the limit of {MOST_VALUES:,}.")
        layers = {each: scene.layout.layers[each] for each in scene.layout.named(*PATTERNED)}
        patterns, used = self._patterns(table, layers)
        naming = table.column(self.name_column) if self.name_column else table.find("name")
        names = table.text(naming) if naming else [""] * len(table)
        names = [each or f"event {row}" for row, each in enumerate(names, 1)]
        starts = self._starts(table)
        kept = np.flatnonzero(self._kept(table, starts))
        if not len(kept):
            raise PlusphaseError(f"held_out: this share leaves no row in the {self.part} part.")

        def chosen(cells: Sequence[str]) -> list[str]:
            return [cells[row] for row in kept.tolist()]

        others = [column for column in table.columns if column not in used and column != naming]
        others = [column for column in others if not column.endswith("]")][:MOST_LABELS]
        return Events.of(
            scene.layout,
            chosen(names),
            {layer: pattern[kept] for layer, pattern in patterns.items()},
            {column: chosen(table.text(column)) for column in others},
            starts[kept],
        )

    def _patterns(
        self, table: Table, layers: dict[str, Layer]
    ) -> tuple[dict[str, Floats], set[str]]:
        """Each layer's patterns, and the columns that were read as numbers."""
        patterns: dict[str, Floats] = {}
        used: set[str] = set()
        for name, layer in layers.items():
            encodings = self.columns.get(name, None)
            if encodings is None:
                encodings = own_columns(table, name, layer)
            if encodings:
                if (width := sum(each.width(table) for each in encodings)) != layer.count:
                    raise PlusphaseError(
                        f"{table.name}: {name} has {layer.count} units, "
                        f"but its columns give {width} values."
                    )
                parts = [(each, column) for each in encodings for column in each.columns(table)]
                pattern = np.hstack([each.encode(table, column) for each, column in parts])
                used |= {column for each, column in parts if not each.categories}
                pictures = True
            elif name not in self.columns and (column := table.find(name)):
                pattern = by_cell(table, column, lambda cell: read_pattern(cell, layer))  # noqa: B023
                pictures = not names_units(table.text(column), layer)
                used |= {column} if pictures else set()
            else:
                continue
            if self.top_row_first and pictures and not any(e.categories for e in encodings):
                pattern = pattern.reshape(len(table), layer.size[1], -1)[:, ::-1]
            patterns[name] = pattern
        if not patterns:
            raise PlusphaseError(
                f"{table.name}: no column is named after a layer ({', '.join(layers)}) or its "
                "units. Rename the columns, or list them under the environment's `columns`."
            )
        return patterns, used

    def _starts(self, table: Table) -> Flags:
        named = self.sequence_column
        column = table.column(named) if named else table.find("sequence")
        starts = np.zeros(len(table), bool)
        if column:
            current = None
            for row, cell in enumerate(table.text(column)):
                # People often name a sequence in its first row only.
                if row == 0 or (cell and cell != current):
                    starts[row], current = True, cell
        return starts

    def _kept(self, table: Table, starts: Flags) -> Flags:
        if self.part == "all" or (self.part == "training" and not self.held_out):
            return np.ones(len(table), bool)
        heads = starts if starts[0] else np.ones(len(table), bool)
        classes = table.text(self.stratify) if self.stratify else [""] * len(table)
        # Python promises this stream for ever, which NumPy does not.
        chance = random.Random(self.split_seed)
        keys = [(classes[row].casefold(), chance.random()) for row in np.flatnonzero(heads)]
        order = sorted(range(len(keys)), key=keys.__getitem__)
        held = np.zeros(len(keys), bool)
        held[order] = np.diff(np.floor(np.arange(len(keys) + 1) * self.held_out + 0.5)) > 0
        kept: Flags = held[np.cumsum(heads) - 1] == (self.part == "held_out")
        return kept


def own_columns(table: Table, name: str, layer: Layer) -> list[Encoding]:
    """The columns of numbers that a layer takes by default."""
    if matrix := spelled(name, table.matrices):
        return [Encoding(column=column) for column in table.matrices[matrix]]
    if table.find(name):
        named_unit = layer.units and names_units(table.text(name), layer)
        return [Encoding(column=name)] if layer.count == 1 and not named_unit else []
    if any(table.find(unit) for unit in layer.units):
        return [Encoding(column=unit) for unit in layer.units]
    return []


def names_units(cells: list[str], layer: Layer) -> bool:
    return any(cell in layer.units or any(map(str.isalpha, cell)) for cell in set(cells))
