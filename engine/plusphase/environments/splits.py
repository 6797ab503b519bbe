"""Which rows are held out. A row's split key, with the held-out share, gives its side.

The key is a place in a shuffled order (a split by order), or a hash (a split by content).

Every number here is part of the project format: a stored project must keep its split.
"""

import random
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from plusphase.arrays import Flags, Ints
from plusphase.files.tables.table import NO_WORD, Table, plain_spelling

DRAWS = 10**9
MOST_SEEDS, MOST_TRIED = 3000, 2_000_000
"""The search for an even split ends after this many seeds, or rows times seeds.

These two may change, as a project stores the seed that was found.
"""

Hashes = NDArray[np.uint64]


def places(classes: Sequence[str], seed: int) -> Ints:
    """Each row's place in a random order that keeps each class together."""
    # Python promises this stream for ever, which NumPy does not.
    chance = random.Random(seed)
    keys = [(each.casefold(), chance.random()) for each in classes]
    return np.argsort(sorted(range(len(keys)), key=keys.__getitem__))


def held_by_place(keys: Ints, share: float) -> Flags:
    return np.floor((keys + 1) * share + 0.5) > np.floor(keys * share + 0.5)


def fingerprints(table: Table, columns: Sequence[str]) -> Hashes:
    """A number for what each row holds in these columns, however the file spells it."""
    return _fingerprints(table, tuple(dict.fromkeys(columns)))


@lru_cache(maxsize=4)
def _fingerprints(table: Table, columns: tuple[str, ...]) -> Hashes:
    """Cached, as every environment of a table asks for the same columns."""
    total = np.zeros(len(table), np.uint64)
    for column in columns:
        values = table.numbers_or_nan(column)
        with np.errstate(all="ignore"):
            # A spreadsheet that saves the file again may round the last digits.
            rounded = np.where(np.floor(values) == values, values, values.astype(np.float32)) + 0.0
        cells = rounded.view(np.uint64)
        if len(words := np.flatnonzero(np.isnan(values))):
            text = table.text(column)
            known = {each: _hash_text("" if each in NO_WORD else each) for each in set(text)}
            cells[words] = np.array([known[text[row]] for row in words.tolist()], np.uint64)
        total = _splitmix(_splitmix(total + np.uint64(1)) ^ cells)
    total.flags.writeable = False
    return total


def draws(hashes: Hashes, seed: int) -> Ints:
    """A number below DRAWS for each fingerprint, as if at random."""
    mixed = _splitmix(hashes ^ np.uint64(_hash_text(str(seed))))
    mixed -= mixed // DRAWS * DRAWS  # NumPy divides several times as fast as it takes a remainder
    return mixed.view(np.int64)


def held_by_draw(keys: Ints, share: float) -> Flags:
    return keys < share * DRAWS


def even_seed(hashes: Hashes, classes: Ints, share: float) -> int:
    """The seed whose draws come nearest to holding out this share of every class."""
    sizes = np.bincount(classes)
    wanted = sizes * share

    def unevenness(seed: int) -> tuple[bool, float]:
        held = np.bincount(classes, held_by_draw(draws(hashes, seed), share))
        cost = ((held - wanted) ** 2 / (wanted + 1)).sum()
        # Rounded, so that the last bits of a sum cannot choose.
        return not held.any() or bool((held == sizes)[sizes > 0].any()), round(float(cost), 6)

    return min(range(max(1, min(MOST_SEEDS, MOST_TRIED // len(hashes)))), key=unevenness)


def _hash_text(text: str) -> int:
    return int.from_bytes(blake2b(plain_spelling(text).encode(), digest_size=8).digest())


def _splitmix(values: Hashes) -> Hashes:
    """The last step of the SplitMix64 generator, in place."""
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        values ^= values >> shift
        values *= np.uint64(factor)
    values ^= values >> 31
    return values
