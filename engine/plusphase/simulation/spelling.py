"""A layer's activity as text again."""

import numpy as np

from plusphase.arrays import Flags, Floats
from plusphase.environments.table_rows import TableRows
from plusphase.simulation.closest import matcher

HALF = 0.5


def spell(trained: TableRows, layer: str, activity: Floats) -> tuple[list[list[str]], Flags]:
    """Each trial's symbols, and whether each is clear, with no unit on the wrong side of a half.

    A slot gives the closest of the symbols that it has in the `trained` table, or "" for none. A
    bag gives the words whose units are on.
    """
    code = trained.codes[layer]
    if code.text.bag:
        patterns = code.patterns_of(code.symbols)
        on = activity @ patterns.T > HALF * (patterns * patterns).sum(axis=1)
        words = [[code.symbols[each] for each in np.flatnonzero(row)] for row in on]
        return words, np.ones((len(on), on.sum(axis=1).max()), bool)
    taught = [code.split(cell)[0] for cell in dict.fromkeys(trained.table.text(code.text.column))]
    symbols, clear = [], []
    for slot, units in enumerate(code.slots):
        own = [*dict.fromkeys(each[slot] for each in taught if slot < len(each))]
        patterns = code.patterns_of(own := code.symbols if code.text.shift else own)
        if code.text.shift or any(len(each) <= slot for each in taught):
            own, patterns = [*own, ""], np.pad(patterns, ((0, 1), (0, 0)))
        rows, apart = matcher(patterns, HALF)(activity[:, units])
        symbols.append([own[row] for row in rows.tolist()])
        clear.append(apart == 0)
    return [list(each) for each in zip(*symbols, strict=True)], np.array(clear).T
