"""A table environment's rows: splitting them, filling their gaps and making events of them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from plusphase.arrays import Flags, Floats, Ints
from plusphase.environments import splits
from plusphase.environments.encodings import Encoding, by_cell
from plusphase.environments.events import Events, Quantity, Scene
from plusphase.environments.patterns import read_pattern
from plusphase.environments.table import TableEnvironment
from plusphase.environments.text import Code
from plusphase.errors import PlusphaseError, choose, spelled
from plusphase.files.tables.emergent import pool_by_pool
from plusphase.files.tables.reading import cached_table, first_line
from plusphase.files.tables.table import Table
from plusphase.network.layout import PATTERNED, Layout
from plusphase.project.project import Project
from plusphase.project.structure import Layer

MOST_VALUES = 200_000_000
"""Rows times units."""
MOST_LABELS = 50


def _with_inherited_keys(environment: TableEnvironment, scene: Scene) -> TableEnvironment:
    """The environment, completed with the keys of the one that its `like` names."""
    if environment.like is None:
        return environment
    parent = scene.project.spec.environments[environment.like]
    if not isinstance(parent, TableEnvironment) or parent.like is not None:
        raise PlusphaseError(f"like: {environment.like} should be a table with a file of its own.")
    own: dict[str, Any] = {key: getattr(environment, key) for key in environment.model_fields_set}
    if own.get("file", parent.file) != parent.file:
        own = {"sheet": None, "header": True} | own
    whole = parent.model_copy(update=own)
    if _file_and_sheet(whole, scene) != _file_and_sheet(parent, scene) and not own.get("held_out"):
        # The parent's split is of its own rows, and these are others.
        return whole.model_copy(update={"held_out": 0.0, "part": "training"})
    return whole


def _file_and_sheet(environment: TableEnvironment, scene: Scene) -> tuple[bytes, str | None]:
    """A key that environments share if they read the same rows, even from copies of a file."""
    content = scene.project.files[str(environment.file)]
    return content, _table(environment, scene).sheet


def _table(environment: TableEnvironment, scene: Scene) -> Table:
    name, header = str(environment.file), environment.header
    content = scene.project.files[name]
    texts = [each.column for each in environment.text.values()]
    if texts and spelled(first_line(content, name).strip('" '), texts):
        # A lone column has no separator to find, so its commas and spaces would pass for one.
        return cached_table(content, name, environment.sheet, header, "\t")
    first = cached_table(content, name, environment.sheet, header)
    if environment.sheet is None and len(first.sheets) > 1:
        wanted = environment.named_columns
        for layer in scene.layout.named(*PATTERNED):
            wanted += [layer, f"{layer}[0]", *scene.layout.layers[layer].units[:1]]
        for sheet in first.sheets:
            with suppress(PlusphaseError):  # a sheet of notes need not be a table
                table = (
                    first if sheet == first.sheet else cached_table(content, name, sheet, header)
                )
                if any(table.find(each) or table.find(f"{each}[0]") for each in wanted):
                    return table
    # Pools that are only arranged in another way keep their patterns.
    for matrix in list(first.pools):
        if (own := scene.layout.from_file(matrix)) and own not in environment.columns:
            (across, up), (x, y) = scene.layout.layers[own].size, scene.layout.layers[own].blocks
            first = pool_by_pool(first, matrix, [across // x, up // y, x, y])
    return first


class TableRows:
    """An environment's table: which rows are held out, and the events that the rows make."""

    def __init__(self, environment: TableEnvironment, scene: Scene) -> None:
        self._written, self._scene = environment, scene
        self.environment = _with_inherited_keys(environment, scene)
        self.table = table = _table(self.environment, scene)
        if not len(table):
            raise PlusphaseError(f"{table.name}: there are no rows below the header.")
        if len(table) * scene.layout.pattern_width > MOST_VALUES:
            raise PlusphaseError(
                f"{table.name}: rows times units is over the limit of {MOST_VALUES:,}."
            )
        self._layers = {each: scene.layout.layers[each] for each in scene.layout.named(*PATTERNED)}

    @cached_property
    def codes(self) -> dict[str, Code]:
        """The code of each layer that shows text."""
        project, codes = self._scene.project, {}
        for name, text in self.environment.text.items():
            with project.blamed(f"text.{name}"):
                layer = self._layers[choose("input, target or display layer", name, self._layers)]
                codes[name] = Code(text, name, layer, project.files)
        return codes

    def whole_column(self, name: str) -> str | None:
        """The column, if any, in which each cell gives all of a layer's pattern."""
        text = self.environment.text.get(name)
        return self.table.find(text.column if text else name)

    def encodings(self, name: str) -> list[Encoding]:
        """A layer's columns of numbers or categories: none if one column holds whole patterns."""
        if name in self.environment.text:
            return []
        if name in self.environment.columns:
            return self.environment.columns[name]
        layer = self._scene.layout.layers[name]
        return default_encodings(self.table, name, layer) or [
            Encoding(column=column) for column in self._renamed.get(name, ())
        ]

    @cached_property
    def _renamed(self) -> dict[str | None, list[str]]:
        """The columns of each layer that has another name in the table, as in weights files."""
        named = self._scene.layout.from_file
        return {named(matrix): columns for matrix, columns in self.table.matrices.items()}

    def _parts(self, name: str) -> list[tuple[Encoding, str]]:
        return [(e, column) for e in self.encodings(name) for column in e.columns(self.table)]

    def same_table(self) -> Iterator[tuple[str, "TableRows"]]:
        """The project's environments that read these same rows, by name."""
        files, origin = self._scene.project.files, _file_and_sheet(self.environment, self._scene)
        for name, each in self._scene.project.spec.environments.items():
            if isinstance(each, TableEnvironment):
                other = _with_inherited_keys(each, self._scene)
                if (
                    files[str(other.file)] == origin[0]
                    and _file_and_sheet(other, self._scene) == origin
                ):
                    yield name, self if each is self._written else TableRows(each, self._scene)

    @property
    def split_key_column(self) -> str:
        """The column in which an edited table records its split."""
        kind = "place" if self.environment.split == "order" else "draw"
        return f"split {kind} (seed {self.environment.split_seed})"

    @cached_property
    def split_keys(self) -> Ints:
        """The number that decides whether each row is held out; see `splits`."""
        table, environment = self.table, self.environment
        heads = self._starts if self._starts[0] else np.ones(len(table), bool)
        if recorded := table.find(self.split_key_column):
            split_keys = table.numbers(recorded, fill=-1).clip(-1, splits.DRAWS).astype(np.int64)
            if (split_keys < 0).any():
                split_keys = np.where(split_keys < 0, self._draws(), split_keys)
            split_keys = split_keys[heads]
        elif environment.split == "content":
            split_keys = self._draws()[heads]
        else:
            by = environment.stratify
            classes = table.text(by) if by else [""] * len(table)
            firsts = [classes[row] for row in np.flatnonzero(heads)]
            split_keys = splits.places(firsts, environment.split_seed)
        return split_keys[np.cumsum(heads) - 1]

    def _draws(self) -> Ints:
        if named := self.environment.split_columns:
            columns = [self.table.column(each) for each in named]
        elif self._sequence_column:
            columns = [self._sequence_column]
        else:
            columns = []
            for name in self._scene.layout.named("input"):
                whole = [found] if (found := self.whole_column(name)) else []
                columns += [column for _, column in self._parts(name)] or whole
        return splits.draws(splits.fingerprints(self.table, columns), self.environment.split_seed)

    @cached_property
    def _held(self) -> Flags:
        if not (share := self.environment.held_out):
            return np.zeros(len(self.table), bool)
        by_place = self.environment.split == "order"
        return (splits.held_by_place if by_place else splits.held_by_draw)(self.split_keys, share)

    @cached_property
    def _training(self) -> Flags:
        """The rows that neither this environment nor a test of it holds out."""
        spec, readers = self._scene.project.spec, dict(self.same_table())
        own = next((name for name, each in readers.items() if each is self), None)
        free = ~self._held
        for name, other in readers.items():
            like = other.environment.like
            tests = own == spec.training_environment and (like is None or self._is_scored(name))
            if other.environment.part == "held_out" and (tests or (own and like == own)):
                free = free & ~other._held
        return free

    def _is_scored(self, name: str) -> bool:
        statistics = self._scene.project.spec.statistics.values()
        return any(each.environment == name for each in statistics)

    def _side(self) -> Flags:
        if (part := self.environment.part) == "all":
            return np.ones(len(self.table), bool)
        return self._held if part == "held_out" else self._training

    def given(self) -> Flags:
        """The rows of this environment's part, less those that its rule for gaps leaves out."""
        part, side = self.environment.part, self._side()
        if not side.any():
            raise PlusphaseError(f"held_out: this share leaves no row in the {part} part.")
        if part == "held_out":
            self._check_unseen()
        if not (kept := side & self._complete).any():
            raise PlusphaseError(f"{self.table.name}: every row of the {part} part has a gap.")
        return kept

    def _check_unseen(self) -> None:
        readers, trained = dict(self.same_table()), self._scene.project.spec.training_environment
        scored = any(each is self and self._is_scored(name) for name, each in readers.items())
        if scored and trained in readers and (readers[trained]._side() & self._held).any():
            raise PlusphaseError(
                f"these rows are scored as held out, but {trained} trains on them. "
                'Train on an environment whose part is "training".'
            )

    @cached_property
    def _complete(self) -> Flags:
        whole, rule = np.ones(len(self.table), bool), self.environment.gaps
        for name, layer in self._layers.items():
            if rule == "skip" or (rule == "fill" and layer.role == "target"):
                for encoding, column in self._parts(name):
                    whole &= ~encoding.gaps(self.table, column)
        return whole

    @cached_property
    def _parent(self) -> "TableRows":
        """The rows of the `like` environment. Their medians fill gaps, in tests as in training."""
        if (like := self.environment.like) is None:
            return self
        parent = self._scene.project.spec.environments[like]
        assert isinstance(parent, TableEnvironment)
        return TableRows(parent, self._scene)

    def _fill(self, encoding: Encoding, column: str) -> float | None:
        if self.environment.gaps == "refuse":
            return None
        if encoding.fill is not None or encoding.categories or not self.table.gaps(column).any():
            return encoding.fill or 0.0
        parent = self._parent if self._parent.table.find(column) else self
        values = parent.table.numbers_or_nan(column)[parent._training & parent._complete]
        known = values[np.isfinite(values)]
        return float(np.median(known)) if len(known) else (encoding.range or (0.0,))[0]

    def events(self, rows: Flags | None = None) -> Events:
        """An event for each flagged row; by default, for every row."""
        table, named = self.table, self.environment.name_column
        kept = np.arange(len(table)) if rows is None else np.flatnonzero(rows)
        patterns, used = self._patterns()
        naming = table.column(named) if named else table.find("name")
        names = table.text(naming) if naming else [""] * len(table)
        names = [each or f"event {row}" for row, each in enumerate(names, 1)]

        def chosen(cells: Sequence[str]) -> list[str]:
            return [cells[row] for row in kept.tolist()]

        used |= {str(naming), self.split_key_column}
        others = [each for each in table.columns if each not in used and not each.endswith("]")]
        events = Events.of(
            self._scene.layout,
            chosen(names),
            {layer: pattern[kept] for layer, pattern in patterns.items()},
            {column: chosen(table.text(column)) for column in others[:MOST_LABELS]},
            # A sequence whose first row is left out starts at its next one.
            np.diff(np.cumsum(self._starts)[kept], prepend=0) > 0,
        )
        return replace(events, quantities=list(self._quantities(kept)))

    def _quantities(self, kept: Ints) -> Iterator[Quantity]:
        for name, layer in self._layers.items():
            if layer.role != "target" and not layer.units:
                continue
            encodings = self.encodings(name)
            units = np.arange(layer.count)
            if self.environment.top_row_first and not any(e.categories for e in encodings):
                units = units.reshape(layer.size[1], -1)[::-1].ravel()
            start = 0
            for each in encodings:
                own = units[start : (start := start + each.width(self.table))]
                in_matrix = each.column.endswith("]") or not self.table.find(each.column)
                if each.categories or len(own) > each.units or in_matrix:
                    continue
                values = self.table.numbers_or_nan(each.column)
                if each.range or each.units > 1 or ((values > 0) & (values < 1)).any():
                    yield Quantity(each.column, name, own, each.range or (0, 1), values[kept])

    def _patterns(self) -> tuple[dict[str, Floats], set[str]]:
        """Each layer's patterns, and the columns that were read as numbers."""
        table, environment = self.table, self.environment
        patterns: dict[str, Floats] = {}
        used: set[str] = set()
        for name, layer in self._layers.items():
            if encodings := self.encodings(name):
                if (width := sum(each.width(table) for each in encodings)) != layer.count:
                    raise PlusphaseError(
                        f"{table.name}: {name} has {layer.count} units, "
                        f"but its columns give {width} values."
                    )
                parts = self._parts(name)
                pattern = np.hstack([self._encoded(*part) for part in parts])
                used |= {column for each, column in parts if not each.categories}
                pictures = True
            elif code := self.codes.get(name):
                if layer.role != "input" and not self.whole_column(name):
                    continue  # questions need not come with answers
                pattern = by_cell(table, table.column(code.text.column), code.encode)
                pictures = False
            elif name not in environment.columns and (column := table.find(name)):
                pattern = by_cell(table, column, lambda cell: read_pattern(cell, layer))  # noqa: B023
                pictures = not names_units(table.text(column), layer)
                used |= {column} if pictures else set()
            else:
                continue
            if environment.top_row_first and pictures and not any(e.categories for e in encodings):
                pattern = pattern.reshape(len(table), layer.size[1], -1)[:, ::-1]
            patterns[name] = pattern
        if not patterns:
            raise PlusphaseError(
                f"{table.name}: no column is named after a layer ({', '.join(self._layers)}) or "
                "its units. Rename the columns, or list them under the environment's `columns`."
            )
        return patterns, used

    def _encoded(self, encoding: Encoding, column: str) -> Floats:
        fill = self._fill(encoding, column)
        try:
            return encoding.encode(self.table, column, fill)
        except PlusphaseError as error:
            if fill is None and (count := encoding.gaps(self.table, column).sum()):
                advice = f'This column has {count:,} gap{"s" * int(count > 1)}: set gaps to "fill"'
                raise PlusphaseError(f'{error} {advice} or "skip" to go on.') from None
            raise

    @property
    def _sequence_column(self) -> str | None:
        named = self.environment.sequence_column
        return self.table.column(named) if named else self.table.find("sequence")

    @cached_property
    def _starts(self) -> Flags:
        return sequence_starts(self.table, self._sequence_column)


def reshuffled(name: str, before: Project, after: Project) -> bool:
    """Whether a split by order has moved training rows to the held-out side.

    That happens when another program adds, removes or sorts the rows.
    """
    both = []
    for project in (before, after):
        environment = project.spec.environments.get(name)
        if not isinstance(environment, TableEnvironment):
            return False
        layout = Layout(*project.spec.rule.wiring(project.spec))
        with project.blamed(f"environments.{name}"):
            both.append(TableRows(environment, Scene(project, layout, 0)))
    old, new = both
    if new.environment.split != "order" or new.table.find(new.split_key_column):
        return False
    common = [column for column in new.table.columns if old.table.find(column)]
    was, now = (splits.fingerprints(rows.table, common) for rows in both)
    return bool(np.isin(now[new._held], np.setdiff1d(was[old._training], was[old._held])).any())


def sequence_starts(table: Table, column: str | None) -> Flags:
    starts, current = np.zeros(len(table), bool), None
    for row, cell in enumerate(table.text(column) if column else ()):
        # People often name a sequence in its first row only.
        if row == 0 or (cell and cell != current):
            starts[row], current = True, cell
    return starts


def default_encodings(table: Table, name: str, layer: Layer) -> list[Encoding]:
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
    """Whether a column gives its patterns as the names of units, and not as digits."""
    return any(cell in layer.units or any(map(str.isalpha, cell)) for cell in set(cells))
