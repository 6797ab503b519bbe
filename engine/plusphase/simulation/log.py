"""Logs: named columns of equal length."""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plusphase.errors import unknown
from plusphase.formats.outputs import write_output


class Log(Mapping[str, NDArray[Any]]):
    """Arrays by column name; `pandas.DataFrame(dict(log))` takes it. NaN is "not measured"."""

    def __init__(self, columns: Mapping[str, ArrayLike], provenance: Mapping[str, object] = {}):
        self._columns = {name: np.asarray(column) for name, column in columns.items()}
        self.provenance = dict(provenance)
        """The project, seed and settings that made it."""

    @classmethod
    def joined(cls, logs: Sequence["Log"], provenance: Mapping[str, object] = {}) -> "Log":
        """Logs with the same columns, one after the other."""
        return cls(
            {name: np.concatenate([log[name] for log in logs]) for name in logs[0]}, provenance
        )

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._columns:
            raise KeyError(unknown("column", name, self._columns))
        return self._columns[name]

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __repr__(self) -> str:
        return f"<Log of {self.rows} rows: {', '.join(self)}>"

    @property
    def rows(self) -> int:
        return len(next(iter(self._columns.values()), ()))

    def save(self, path: str | PathLike[str], *, replace: bool = False) -> None:
        """Write CSV, TSV or emergent's table, as the file's ending says.

        Without `replace`, no file is replaced but an earlier log that no project uses.
        """
        from plusphase.formats.tables import write_table

        write_output(path, write_table(self._columns, Path(path).name, self.provenance), replace)
