"""Logs: named columns of equal length."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plusphase.display import html_table
from plusphase.errors import unknown
from plusphase.files.outputs import write_output
from plusphase.network.frame import Frame
from plusphase.project.plugins import Statistic

Origin = tuple[int, Mapping[str, object]]
"""A row, and the provenance of those from there on."""


class Log(dict[str, NDArray[Any]]):
    """Arrays by column name, in a `dict` as pandas wants them. NaN is "not measured"."""

    def __init__(
        self,
        columns: Mapping[str, ArrayLike],
        provenance: Mapping[str, object] = {},
        origins: Sequence[Origin] = (),
    ) -> None:
        super().__init__((name, np.asarray(column)) for name, column in dict(columns).items())
        self.provenance = dict(provenance)
        """The project, seed, settings, weights, changes and version, as they stand at its end."""
        self.origins = origins
        """Where rows were made otherwise than `provenance` says: how each stretch of them was."""

    @classmethod
    def joined(cls, logs: Sequence["Log"], provenance: Mapping[str, object] = {}) -> "Log":
        """Logs with the same columns, one after the other. Each row keeps its own provenance."""
        origins, start = list[Origin](), 0
        for log in logs:
            origins += [(start + row, made) for row, made in log.origins or [(0, log.provenance)]]
            start += log.rows
        columns = {name: np.concatenate([log[name] for log in logs]) for name in logs[0]}
        return cls(columns, provenance, origins)

    def with_columns(self, columns: Mapping[str, ArrayLike]) -> "Log":
        """Other columns for the same rows."""
        return Log(columns, self.provenance, self.origins)

    @property
    def row_provenance(self) -> dict[str, NDArray[Any]]:
        """How each row was made: a column for each key of `provenance`."""
        origins = list(self.origins) or [(0, self.provenance)]
        lengths = np.diff([*(row for row, _ in origins), self.rows])
        return {
            key: np.fromiter((made.get(key, last) for _, made in origins), object).repeat(lengths)
            for key, last in self.provenance.items()
        }

    def __missing__(self, name: str) -> NDArray[Any]:
        raise KeyError(unknown("column", name, self))

    def _repr_html_(self) -> str:
        return html_table(self)

    def __repr__(self) -> str:
        return f"<Log of {self.rows} rows: {', '.join(self)[:400]}>"

    @property
    def rows(self) -> int:
        return len(next(iter(self.values()), ()))

    def save(self, path: str | PathLike[str], *, replace: bool = False) -> None:
        """Write CSV, TSV or emergent's table, as the file's ending says.

        Without `replace`, no file is replaced but an earlier log that no project uses.
        """
        from plusphase.files.tables.writing import write_table

        content = write_table(self, Path(path).name, self.row_provenance)
        write_output(path, content, replace)


def cycle_log(
    frames: Sequence[Frame],
    provenance: Mapping[str, object] = {},
    statistics: Mapping[str, Statistic] = {},
) -> Log:
    """In each frame: each layer's mean activity, and the statistics that a cycle has."""
    columns: dict[str, ArrayLike] = {
        counter: [getattr(frame, counter) for frame in frames]
        for counter in ("epoch", "trial", "phase", "cycle")
    }
    for layer in frames[0].layout.layers if frames else ():
        columns[f"{layer}_act"] = [frame.values(layer).mean() for frame in frames]
    for name, statistic in statistics.items():
        if frames and statistic.of_frame(frames[0]) is not None:
            columns[name] = np.array([statistic.of_frame(frame) for frame in frames])
    return Log(columns, provenance)
