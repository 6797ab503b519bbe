"""Text as patterns: a string of symbols over a layer's pools, or a bag of words."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from pydantic import model_validator

from plusphase.arrays import Floats
from plusphase.environments.events import Events, Scene
from plusphase.errors import PlusphaseError, unknown
from plusphase.project.params import KeyedError, Params, param
from plusphase.project.structure import Layer

NOTE, SHIFT = "note", "shift"
"""A code table's column of remarks, and the label that says how far a string was moved."""
PUNCTUATION = re.compile(r"^\W+|(?<=\w)\W+$")


class Text(Params):
    """How a column of text becomes a layer's patterns.

    Without `symbols` or `file`, the symbols are the names of the units in the layer's first pool.
    """

    column: str = param(..., "The column that holds the text.")
    symbols: str = param("", "Characters, which each have one unit of a pool, in this order.")
    file: str | None = param(
        None,
        "A .txt file that lists symbols, each for one unit. Or a code table: symbols in the first "
        "column, then a column for each unit of a pool, and perhaps a `note`.",
        refers="files",
    )
    bag: bool = param(
        False, "Show all the known words at once, in no order, and not a symbol in each pool."
    )
    shift: bool = param(False, "Show each string at every place along the pools where it fits.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.symbols and self.file:
            raise KeyedError("symbols", "give these or a `file`, not both.")
        if self.bag and self.shift:
            raise KeyedError("shift", "a bag of words has no places to shift along.")
        return self


class Code:
    """One layer's symbols with their patterns, which turn text into activity and back."""

    def __init__(self, text: Text, name: str, layer: Layer, files: Mapping[str, bytes]) -> None:
        self.text, self.name, self.layer = text, name, layer
        self.slots = np.arange(layer.count)[None] if text.bag else layer.pool_units
        """[slot, unit]. A bag has one slot: the whole layer."""
        self._patterns: Floats | None = None
        """[symbol, unit], unless each symbol has a unit of its own."""
        self.notes: dict[str, str] = {}
        named = [layer.units[unit] for unit in self.slots[0]] if layer.units else []
        symbols = self._read(text.file, files) if text.file else [*_plain(text.symbols)] or named
        self.symbols = [_plain(each) for each in symbols]
        self._numbers = {symbol: number for number, symbol in enumerate(self.symbols)}
        if not symbols:
            raise PlusphaseError(f"give `symbols`, a `file` of them, or names to {name}'s units.")
        for number, symbol in enumerate(self.symbols):
            if self._numbers[symbol] != number or symbol.split() != [symbol]:
                raise PlusphaseError(f"the symbol '{symbol:.40}' is blank, repeated or two words.")
        width = len(symbols) if self._patterns is None else self._patterns.shape[1]
        if width > (room := self.slots.shape[1]):
            where = name if len(self.slots) == 1 else f"a pool of {name}"
            raise PlusphaseError(f"the symbols need {width} units, but {where} has {room}.")
        self._are_letters = all(len(symbol) == 1 for symbol in self.symbols)

    def _read(self, file: str, files: Mapping[str, bytes]) -> list[str]:
        from plusphase.files.disk import decoded
        from plusphase.files.tables.reading import cached_table

        if file.casefold().endswith(".txt"):
            return decoded(files[file], file).split()
        table = cached_table(files[file], file, None, True)
        first, *others = table.columns
        symbols = table.text(first)
        if note := table.find(NOTE):
            self.notes = dict(zip(map(_plain, symbols), table.text(note), strict=True))
        if not (units := [table.numbers(column) for column in others if column != note]):
            raise PlusphaseError(f"{file} has no columns for units. Name a bare list NAME.txt.")
        self._patterns = np.column_stack(units).astype(np.float32)
        return symbols

    @property
    def unit_names(self) -> list[str]:
        """What each unit stands for, in the sheet's order; nothing if symbols share units."""
        if self._patterns is not None:
            return []
        names = [""] * self.layer.count
        for slot, units in enumerate(self.slots.tolist(), 1):
            for unit, symbol in zip(units, self.symbols, strict=False):
                names[unit] = symbol if len(self.slots) == 1 else f"{symbol} {slot}"
        return names

    def split(self, text: str) -> tuple[list[str], list[str]]:
        """The symbols of a text in order, and its parts that are none."""
        parts = _plain(text).split()
        if self.text.bag:
            parts = [word for part in parts for word in self._words(part)]
        elif self._are_letters:
            parts = [*"".join(parts)]
        found = [(part, self._symbol(part)) for part in parts]
        return [each for _, each in found if each], [part for part, each in found if not each]

    def _symbol(self, part: str) -> str | None:
        if part in self._numbers:
            return part
        return next((each for each in (part.lower(), part.upper()) if each in self._numbers), None)

    def _words(self, part: str) -> list[str]:
        """Punctuation divides words, unless the vocabulary has them with it."""
        whole = next(filter(self._symbol, (part, PUNCTUATION.sub("", part))), None)
        return [whole] if whole else re.findall(r"\w+", part)

    def encode(self, text: str) -> Floats:
        """A string starts in the first pool. A bag leaves out the words that it does not know."""
        symbols, strange = self.split(text)
        if strange and not (self.text.bag and symbols):
            what = "word" if self.text.bag else "symbol"
            raise PlusphaseError(unknown(what, strange[0], self.symbols))
        if not symbols:
            raise PlusphaseError("there is nothing to read.")
        if not self.text.bag and len(symbols) > len(self.slots):
            raise PlusphaseError(
                f"'{text:.40}' has {len(symbols)} symbols, but {self.name} has room for "
                f"{len(self.slots)}, one in each pool."
            )
        if self.text.bag:
            return np.asarray(self.patterns_of([*dict.fromkeys(symbols)]).max(axis=0))
        pattern = np.zeros(self.layer.count, np.float32)
        pattern[self.slots[: len(symbols)]] = self.patterns_of(symbols)
        return pattern

    def patterns_of(self, symbols: Sequence[str]) -> Floats:
        """[symbol, unit of a slot]."""
        numbers = [self._numbers[symbol] for symbol in symbols]
        patterns = np.zeros((len(numbers), self.slots.shape[1]), np.float32)
        if self._patterns is None:
            patterns[np.arange(len(numbers)), numbers] = 1
        else:
            patterns[:, : self._patterns.shape[1]] = self._patterns[numbers]
        return patterns

    def joined(self, symbols: Iterable[str]) -> str:
        """As a table would have them."""
        return ("" if self._are_letters and not self.text.bag else " ").join(filter(None, symbols))

    def shifted(self, events: Events, scene: Scene) -> Events:
        """Each event once for every place at which its string fits, one after another."""
        if events.starts.any():
            raise PlusphaseError("shift: the events of a sequence cannot be repeated.")
        pools, count = events.pattern(self.name)[:, self.slots], len(self.slots)
        places = np.argmax(pools[:, ::-1].any(axis=2), axis=1) + 1
        scene.check_size(int(places.sum()))
        rows = np.arange(len(events)).repeat(places)
        shifts = np.arange(len(rows)) - (places.cumsum() - places)[rows]
        moved = events.picked(rows)
        units = scene.layout.places(self.name)[self.slots.ravel()]
        taken = pools[rows[:, None], (np.arange(count) - shifts[:, None]) % count]
        moved.patterns[:, units] = taken.reshape(len(rows), -1)
        return replace(moved, labels={**moved.labels, SHIFT: [*map(str, shifts.tolist())]})


def _plain(text: str) -> str:
    """Keyboards and word processors write accents and apostrophes in more than one way."""
    return unicodedata.normalize("NFC", text).replace("’", "'")
