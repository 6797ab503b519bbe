"""Editing the table file of an environment, in the copy that the project holds."""

from contextlib import suppress
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from plusphase.arrays import Floats
from plusphase.editing import renaming
from plusphase.editing.draft import Draft, matches
from plusphase.editing.units import as_text, numbers
from plusphase.environments.encodings import Encoding
from plusphase.environments.events import Events, Scene
from plusphase.environments.table import TableEnvironment
from plusphase.environments.table_rows import TableRows, names_units
from plusphase.errors import PlusphaseError, spelled
from plusphase.files.names import fresh_name
from plusphase.files.tables.writing import write_table
from plusphase.project.project import Project
from plusphase.project.structure import Layer
from plusphase.simulation.stage import layout_of

PLAIN_SUFFIXES = (".csv", ".tsv", ".txt")


def scene_of(project: Project) -> Scene:
    return Scene(project, layout_of(project), seed=0)


class EditableTable:
    """Changes go to `cells`, and `store` writes them into a draft."""

    def __init__(self, project: Project, environment: TableEnvironment) -> None:
        self._scene = scene_of(project)
        self._rows = TableRows(environment, self._scene)
        self.environment, self.original = self._rows.environment, self._rows.table
        self.encodings = self._rows.encodings
        self.file = str(self.environment.file)
        self.cells = {column: self.original.text(column) for column in self.original.columns}
        self._readers = {
            n: r for n, r in self._rows.same_table() if r.environment.file == self.file
        }
        # Written beside each row, its side of the split outlasts whatever is done to the rows.
        for each in self._readers.values():
            if each.environment.held_out:
                self.cells[each.split_key_column] = list(map(str, each.split_keys.tolist()))
        self._name_column = self.original.find(self.environment.name_column or "name")

    @cached_property
    def events(self) -> Events:
        """Every row as it was, held out or not."""
        return self._rows.events()

    def columns_named(self, name: str) -> list[str]:
        """The columns that a layer takes because they have its name."""
        if name in self.environment.columns or name in self.environment.text:
            return []
        if matrix := spelled(name, self.original.matrices):
            return self.original.matrices[matrix]
        return [column] if (column := self.original.find(name)) else []

    def columns_of(self, name: str) -> list[str]:
        listed = [column for each in self.encodings(name) for column in each.columns(self.original)]
        return listed or self.columns_named(name)

    def replace_columns(self, old: list[str], new: dict[str, list[str]]) -> None:
        """The new columns stand where the first old one did, or last."""
        items = list(self.cells.items())
        place = list(self.cells).index(old[0]) if old else len(items)
        gone = set(old)
        before, after = (
            {k: v for k, v in p if k not in gone} for p in (items[:place], items[place:])
        )
        self.cells = before | new | after

    def set_layer(self, name: str, layer: Layer, patterns: Floats, old: list[str]) -> None:
        """Write all of a layer's patterns in the place of some columns, in their style."""
        whole = len(old) <= 1 and not any(column.endswith("]") for column in old)
        by_name = whole and bool(old) and names_units(self.cells[old[0]], layer)
        pictures = self._in_table_order(patterns, layer)
        if whole:
            for values, named in [(patterns, True)] * by_name + [(pictures, False)]:
                cells = [as_text(row, layer, named) or "" for row in values]
                if all(cells) and names_units(cells, layer) == named:
                    self.replace_columns(old, {name: cells})
                    return
        columns = {f"{name}[{u}]": list(map(str, numbers(v))) for u, v in enumerate(pictures.T)}
        self.replace_columns(old, columns)

    def paint(self, row: int, name: str, values: Floats) -> None:
        layer, encodings = self._scene.layout.layers[name], self.encodings(name)
        if text := self.environment.text.get(name):
            raise PlusphaseError(
                f"{name} shows text. Edit the column {text.column} of {self.file}."
            )
        if not encodings:
            patterns = self.events.pattern(name).copy()
            patterns[row] = values
            self.set_layer(name, layer, patterns, self.columns_named(name))
            return
        before = self.events.pattern(name)[row]
        if not any(each.categories for each in encodings):
            before, values = self._in_table_order(np.array([before, values]), layer)
        start = 0
        for encoding in encodings:
            for column in encoding.columns(self.original):
                part = slice(start, start + (len(encoding.categories) or encoding.units))
                if not np.array_equal(values[part], before[part]):
                    self.cells[column][row] = _cell(encoding, column, before[part], values[part])
                start = part.stop

    def _in_table_order(self, patterns: Floats, layer: Layer) -> Floats:
        if not self.environment.top_row_first:
            return patterns
        return patterns.reshape(len(patterns), layer.size[1], -1)[:, ::-1].reshape(patterns.shape)

    def rename_event(self, row: int, name: str) -> None:
        self._names()[row] = name

    def repeat_event(self, row: int, name: str) -> None:
        names = self._names()
        for cells in self.cells.values():
            cells.insert(row + 1, cells[row])
        names[row + 1] = name

    def delete_event(self, row: int) -> None:
        sequences = self.original.find(self.environment.sequence_column or "sequence")
        for column, cells in self.cells.items():
            gone = cells.pop(row)
            # A sequence may be named in its first row only.
            if column == sequences and cells[row : row + 1] == [""]:
                cells[row] = gone

    def set_label(self, row: int, label: str, value: str) -> None:
        self.cells.setdefault(label, [value] * len(self.original))[row] = value

    def remove_label(self, label: str) -> None:
        del self.cells[label]

    def _names(self) -> list[str]:
        """The column of names, which is added if there is none."""
        if self._name_column is None:
            self._name_column = "name"
            self.cells = {"name": list(self.events.names)} | self.cells
        return self.cells[self._name_column]

    def store(self, draft: Draft) -> None:
        """Workbooks and emergent's tables become TSV, under a name that says so."""
        file = self.file
        if (path := PurePosixPath(file)).suffix.casefold() not in PLAIN_SUFFIXES:
            # The other sheets of a workbook stay in it.
            shared = len(self.original.sheets) > 1
            taken = [PurePosixPath(e).name.partition(".")[0] for e in draft.files if e != file]
            stem = path.name.partition(".")[0] + f" {self.original.sheet}" * shared
            file = fresh_name(stem, taken, "table") + ".tsv"
            if not shared:
                renaming.rename(draft, "files", self.file, file)
            for name in self._readers if shared else ():
                written = self._scene.project.spec.environments[name].model_fields_set
                if written & {"file", "sheet"}:
                    draft.put(f"environments.{name}.file", file)
            for name, each in self._scene.project.spec.environments.items() if shared else ():
                borrows = isinstance(each, TableEnvironment) and not each.file and each.like
                if borrows in self._readers and name not in self._readers:
                    draft.put(f"environments.{name}.file", self.file)
        stale = "environments.*.sheet", "environments.*.header"
        draft.drop(lambda path, _: matches(path, *stale) and path[1] in self._readers)
        columns = {column: self._plain(column, cells) for column, cells in self.cells.items()}
        draft.files[file] = write_table(columns, file)

    @cached_property
    def _text_columns(self) -> set[str | None]:
        """The columns of names and categories, which stay as written even if they are "+1"."""
        feeding = {column for layer in self.events.given for column in self.columns_of(layer)}
        return {self._name_column, *feeding.intersection(self.events.labels)}

    def _plain(self, column: str, cells: list[str]) -> Any:
        """Signed numbers are no formulas, and decimal commas must not mix with painted points."""
        joined, known = "".join(cells), column in self.original.cells
        if column not in self._text_columns and any(mark in joined for mark in ",-+"):
            with suppress(ValueError):
                read = {}
                if known:
                    values = self.original.numbers(column, fill=0)
                    values = np.where(self.original.gaps(column), np.nan, values)
                    read = dict(zip(self.original.text(column), values, strict=True))
                values = np.array([read[cell] if cell in read else float(cell) for cell in cells])
                if known and (units := self.original.units(column)):
                    return ["" if np.isnan(v) else f"{v:.15g} {units[0]}" for v in values]
                return values
        return cells


def _cell(encoding: Encoding, column: str, before: Floats, values: Floats) -> str:
    """What a cell must hold to give these values, or the nearest that it can."""
    if len(values) > 1 or encoding.categories:
        if not (values > before).any():
            raise PlusphaseError(
                f"These units stand for the column '{column}', which always has a value. "
                "Turn on the unit that it should have."
            )
        unit = int(np.where(values > before, values, -np.inf).argmax())
        if encoding.categories:
            return encoding.categories[unit]
        values = np.array([unit / (len(values) - 1)], np.float32)
    if encoding.range is None:
        return str(numbers(values)[0])
    low, high = encoding.range
    return f"{low + float(values[0]) * (high - low):.7g}"
