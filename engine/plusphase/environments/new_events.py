"""New rows as events, scaled as the training's rows were, with a note on whatever is amiss."""

from collections import defaultdict
from collections.abc import Callable
from difflib import get_close_matches
from functools import cached_property

import numpy as np

from plusphase.arrays import Flags, Floats
from plusphase.environments.encodings import Encoding, by_cell
from plusphase.environments.events import Events
from plusphase.environments.patterns import read_pattern
from plusphase.environments.table_rows import (
    MOST_VALUES,
    TableRows,
    default_encodings,
    names_units,
    sequence_starts,
)
from plusphase.environments.text import Code
from plusphase.errors import PlusphaseError
from plusphase.files.tables.numerals import units_of
from plusphase.files.tables.table import Table
from plusphase.network.layout import Layout

FAR = 0.5
"""A number is far outside the training's range if it is this share of that range beyond an end."""
MOST_LISTED = 8
ALL_GAPS = "every input is a gap, so there is no answer"


class NewEvents:
    """`events` has one for each row, also for those that are not `answered`."""

    def __init__(
        self, table: Table, layout: Layout, trained: TableRows | None, has_context: bool
    ) -> None:
        if len(table) * layout.pattern_width > MOST_VALUES:
            raise PlusphaseError(
                f"{table.name}: rows times units is over the limit of {MOST_VALUES:,}."
            )
        self.table, self._layout, self._trained = table, layout, trained
        self.answered = np.ones(len(table), bool)
        self.notes: dict[int, list[str]] = defaultdict(list)
        """By row."""
        self.remarks: list[str] = []
        """The same in brief: one for each column and cause."""
        self._codes = trained.codes if trained else {}
        self._parts = {layer: self._parts_of(layer) for layer in layout.named("input")}
        sequence = self._sequence_column()
        self._check_columns([sequence] if sequence and has_context else [])
        self._empty = np.full(len(table), all(self._parts.values()))
        patterns = {layer: self._pattern(layer) for layer in self._parts}
        if (empty := self._empty & self.answered).any():
            for row in np.flatnonzero(empty).tolist():
                self.notes[row] = [ALL_GAPS]
            self.answered &= ~empty
            first = table.rows[int(empty.argmax())]
            self.remarks.insert(0, f"{table.name}, row {first}: {ALL_GAPS}.")
        starts = sequence_starts(table, sequence and table.find(sequence))
        self.events = Events.of(layout, [""] * len(table), patterns, starts=starts)

    @property
    def numeric_columns(self) -> list[str]:
        return [c for parts in self._parts.values() for each, c in parts if not each.categories]

    def _parts_of(self, layer: str) -> list[tuple[Encoding, str]]:
        """Runs of columns are spelled out in the training's table, so that order does not count."""
        if (trained := self._trained) and (encodings := trained.encodings(layer)):
            return [(each, name) for each in encodings for name in each.columns(trained.table)]
        encodings = default_encodings(self.table, layer, self._layout.layers[layer])
        return [(each, each.column) for each in encodings]

    def _sequence_column(self) -> str | None:
        if self._trained is None:
            return self.table.find("sequence")
        return self._trained.environment.sequence_column or self._trained.table.find("sequence")

    def _check_columns(self, more: list[str]) -> None:
        needed = []
        for layer, parts in self._parts.items():
            whole = self._codes[layer].text.column if layer in self._codes else layer
            needed += [column for _, column in parts] or [whole]
        if missing := [name for name in needed + more if not self.table.find(name)]:
            taken = set(map(self.table.find, needed))
            spare = [name for name in self.table.columns if name not in taken]
            close = get_close_matches(missing[0], spare[:1000], n=1)
            raise PlusphaseError(
                f"{self.table.name}: the network needs the column{'s' * (len(missing) > 1)} "
                f"{_listed(missing)}. The table has {_listed(self.table.columns)}."
                + "".join(f" Is '{each}' meant for '{missing[0]}'?" for each in close)
            )

    def _pattern(self, name: str) -> Floats:
        table, layer, parts = self.table, self._layout.layers[name], self._parts[name]
        if name in self._codes:
            return self._text(self._codes[name])
        if parts:
            pattern = np.hstack([self._encoded(*part) for part in parts])
            is_picture = not any(each.categories for each, _ in parts)
        else:
            pattern = by_cell(table, name, lambda cell: read_pattern(cell, layer))
            is_picture = not names_units(table.text(name), layer)
        if self._trained and self._trained.environment.top_row_first and is_picture:
            return pattern.reshape(len(table), layer.size[1], -1)[:, ::-1]
        return pattern

    def _text(self, code: Code) -> Floats:
        cells, causes = self.table.text(code.text.column), {}
        pattern = np.zeros((len(cells), code.layer.count), np.float32)
        for row, cell in enumerate(cells):
            try:
                pattern[row] = code.encode(cell)
            except PlusphaseError as error:
                causes[row] = str(error).partition(" Allowed:")[0].rstrip(".")
        unread = np.isin(np.arange(len(cells)), list(causes))
        self._note(unread, code.text.column, causes.__getitem__, answered=False)
        return pattern

    def _encoded(self, encoding: Encoding, column: str) -> Floats:
        gaps = encoding.gaps(self.table, column)
        self._empty &= gaps
        fills = self._trained is not None and self._trained.environment.gaps == "fill"
        if not fills:
            self._note(gaps, column, lambda _: "a gap, so there is no answer", answered=False)
        if encoding.categories:
            self._note(gaps & fills, column, lambda _: "a gap, so no category is on")
            return self._categories(encoding, column, gaps)
        return self._numbers(encoding, column, gaps & fills)

    def _categories(self, encoding: Encoding, column: str, gaps: Flags) -> Floats:
        assert self._trained is not None
        cells, off = self.table.text(column), np.zeros(len(encoding.categories), np.float32)
        known = {cells[row]: off for row in np.flatnonzero(gaps).tolist()}
        for cell in set(cells) - known.keys():
            known[cell] = encoding.category_or_none(cell)
        pattern = by_cell(self.table, column, known.__getitem__, known)
        seen = encoding.encode(self._trained.table, column, 0)[self._training].max(axis=0) > 0
        allowed = _listed(
            [c for c, is_seen in zip(encoding.categories, seen, strict=True) if is_seen]
        )
        self._note(
            ~gaps & ~pattern[:, seen].any(axis=1),
            column,
            lambda row: (
                f"'{cells[row]:.40}' is not among the training's categories ({allowed}), "
                "so there is no answer"
            ),
            answered=False,
        )
        return pattern

    def _numbers(self, encoding: Encoding, column: str, filled: Flags) -> Floats:
        table, trained, fill = self.table, self._trained, encoding.fill
        values = table.numbers(column, fill=0)
        if trained is not None:
            self._check_units(column, trained.table)
            known = trained.table.numbers_or_nan(column)[self._training]
            known = known[np.isfinite(known)]
            # Columns that share a range, as pixels do, are judged by that.
            low, high = sorted(
                encoding.range or (min(0, known.min(initial=0)), known.max(initial=1))
            )
            margin = FAR * (high - low)
            self._note(
                ~table.gaps(column) & ((values < low - margin) | (values > high + margin)),
                column,
                lambda row: (
                    f"{values[row]:g} is far outside the training's range, {low:g} to "
                    f"{high:g}, so the answer is a guess"
                ),
            )
            if fill is None and filled.any():
                fill = float(np.median(known)) if len(known) else low
            self._note(filled, column, lambda _: f"a gap, filled with {fill:g}")
        pattern = encoding.encode(table, column, fill or 0.0)
        too_large = ~(abs(pattern).max(axis=1) < 1e30)
        self._note(too_large, column, lambda _: "it is too large to answer", answered=False)
        pattern[too_large] = 0
        return pattern

    def _check_units(self, column: str, trained: Table) -> None:
        if now := self.table.units(column):
            before = trained.units(column)
            both = "\0".join(f"1 {unit}" for unit in (*before, *now))
            if before and len(units_of(both)) > 1:
                raise PlusphaseError(
                    f"{self.table.name}: column '{column}' is in {now[0]}, but the network "
                    f"learned it in {before[0]}."
                )

    @cached_property
    def _training(self) -> Flags:
        assert self._trained is not None
        return self._trained.given()

    def _note(
        self, rows: Flags, column: str, cause: Callable[[int], str], answered: bool = True
    ) -> None:
        if not (flagged := np.flatnonzero(rows).tolist()):
            return
        self.answered[flagged] &= answered
        for row in flagged:
            if len(self.notes[row]) < MOST_LISTED:
                self.notes[row].append(f"{self.table.column(column)}: {cause(row)}")
        more = len(flagged) - 1
        others = f" The like holds for {more:,} more row{'s' * (more > 1)}." * bool(more)
        remark = f"{self.table.mistake(flagged[0], column, cause(flagged[0]))}.{others}"
        self.remarks.insert(len(self.remarks) if answered else 0, remark)


def _listed(names: list[str]) -> str:
    more = len(names) - MOST_LISTED
    return ", ".join(f"{each:.40}" for each in names[:MOST_LISTED]) + f" and {more:,} more" * (
        more > 0
    )
