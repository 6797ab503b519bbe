"""The input and target layers of a project from a table, and how they encode its columns."""

from dataclasses import dataclass, field
from math import isqrt
from typing import Any

import numpy as np

from plusphase.arrays import Flags
from plusphase.errors import PlusphaseError
from plusphase.files.names import fresh_name
from plusphase.files.pictures import COLOUR, GREY
from plusphase.files.tables.table import Table
from plusphase.formats.column_roles import ColumnRole
from plusphase.formats.table_network import SPREAD, ColumnLayer, layer_size

MOST_SPREAD = 32
"""More columns of numbers than this are a picture or a signal: one unit each."""
MOST_OWN_LAYERS = 6


@dataclass
class LayerPlan:
    table: Table
    training: Flags
    """The rows that set the scales."""
    layers: dict[str, ColumnLayer] = field(default_factory=dict)
    picture: bool = False
    _ranges: dict[str, tuple[float, float]] = field(default_factory=dict)

    def add_inputs(self, columns: list[ColumnRole]) -> None:
        for each in columns:
            if each.kind == "matrix":
                self._add(each.name, self._matrix(each.name, "input"))
        if numbers := [each.name for each in columns if each.kind == "number"]:
            self._add("Input", self._numbers(numbers))
        self._add_classes([each for each in columns if each.kind == "category"], "input")

    def add_targets(self, columns: list[ColumnRole]) -> None:
        many = len(columns) > MOST_OWN_LAYERS
        flags = [each.name for each in columns if many and each.is_flag]
        if flags:
            active = self._usually_on(flags)
            encodings = [{"column": name} for name in flags]
            layer = ColumnLayer(
                "target", "pattern", layer_size(len(flags)), encodings, flags, active
            )
            self._add("Output", layer)
        rest = [each for each in columns if not (many and each.is_flag)]
        for each in rest:
            if each.kind == "matrix":
                self._add(each.name, self._matrix(each.name, "target"))
            elif len(each.values) == 1:
                raise PlusphaseError(
                    f"{self.table.name}: '{each.name}' has one value: nothing to learn."
                )
        self._add_classes([each for each in rest if each.values], "target")
        numbers = [each.name for each in rest if each.kind == "number" and not each.values]
        for names in [numbers] if len(numbers) > MOST_OWN_LAYERS else [[n] for n in numbers]:
            encodings = [self._scaled([name]) for name in names]
            layer = ColumnLayer("target", "number", layer_size(len(names)), encodings, names)
            self._add(names[0] if len(names) == 1 else "Numbers", layer)

    def _add_classes(self, columns: list[ColumnRole], role: str) -> None:
        encodings = [{"column": each.name, "categories": list(each.values)} for each in columns]
        if len(columns) <= MOST_OWN_LAYERS:
            for each, encoding in zip(columns, encodings, strict=True):
                units = list(each.values)
                self._add(
                    each.name, ColumnLayer(role, "class", layer_size(len(units)), [encoding], units)
                )
        else:
            units = [f"{each.name} {value}" for each in columns for value in each.values]
            layer = ColumnLayer(
                role, "pattern", layer_size(len(units)), encodings, units, len(columns)
            )
            self._add("Categories" if role == "input" else "Classes", layer)

    def _add(self, wanted: str, layer: ColumnLayer) -> None:
        self.layers[fresh_name(wanted, [*self.layers, "Hidden"], "Layer")] = layer

    def _extremes(self, column: str) -> tuple[float, float]:
        """The lowest and highest number in the training rows."""
        if column not in self._ranges:
            values = self.table.numbers(column, fill=0)[self.training & ~self.table.gaps(column)]
            self._ranges[column] = (values.min(), values.max()) if len(values) else (0, 0)
        return self._ranges[column]

    def _usually_on(self, columns: list[str]) -> int:
        on = np.sum([self.table.numbers_or_nan(each) >= 0.5 for each in columns], axis=0)
        return max(1, round(np.median(on[self.training])))

    def _numbers(self, columns: list[str]) -> ColumnLayer:
        if len(columns) <= MOST_SPREAD:
            encodings = [self._scaled([column]) for column in columns]
            return ColumnLayer(
                "input", "number", layer_size(len(columns), SPREAD), encodings, columns
            )
        lows = [self._extremes(column)[0] for column in columns]
        first = self.table.columns.index(columns[0])
        if self.table.columns[first : first + len(columns)] == columns and len(set(lows)) == 1:
            self.picture = isqrt(len(columns)) ** 2 == len(columns) and not self.layers
            encodings = [{"column": columns[0], "through": columns[-1]} | self._scaled(columns)]
        else:
            encodings = [self._scaled([column]) for column in columns]
        return ColumnLayer("input", "pattern", layer_size(len(columns)), encodings)

    def _matrix(self, name: str, role: str) -> ColumnLayer:
        columns = self.table.matrices[name]
        encoding = self._scaled(columns)
        encoding["column"] = name
        if 0 <= encoding["range"][0] < encoding["range"][1] <= 1:
            del encoding["range"]
        size = self.table.shapes.get(name) or layer_size(len(columns))
        if name not in (GREY, COLOUR) or role != "input" or "range" not in encoding:
            return ColumnLayer(role, "pattern", size, [encoding], active=self._usually_on(columns))
        # White paper would hold nearly every unit on, which drowns the ink. So the ink is activity.
        pixels = np.array([self.table.numbers_or_nan(each)[self.training] for each in columns])
        bright = int((pixels > sum(encoding["range"]) / 2).sum()) // pixels.shape[1]
        if 2 * bright > len(columns):
            encoding["range"].reverse()
        active = max(min(bright, len(columns) - bright), 1)
        return ColumnLayer(role, "picture", size, [encoding], active=active)

    def _scaled(self, columns: list[str]) -> dict[str, Any]:
        """The encoding that maps these columns' common range to 0 to 1."""
        lows, highs = zip(*map(self._extremes, columns), strict=True)
        low, high = min(lows), max(highs)
        ends = (low, high) if high > low else (low, low + max(1, abs(low)))
        whole = all(end % 1 == 0 and abs(end) < 1e15 for end in ends)
        return {"column": columns[0], "range": [int(e) if whole else float(e) for e in ends]}
