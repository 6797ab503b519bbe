"""Answers to new rows in the table's own terms: a class and its confidence, or a number."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plusphase.arrays import Flags, Floats
from plusphase.display import html_table, page, paragraph
from plusphase.environments.events import Events, Quantity, Scene
from plusphase.environments.given import encoded_environment
from plusphase.environments.new_events import NewEvents
from plusphase.environments.new_rows import read_new_rows
from plusphase.environments.table import TableEnvironment
from plusphase.environments.table_rows import TableRows
from plusphase.errors import PlusphaseError
from plusphase.simulation.evaluation import Evaluator
from plusphase.simulation.log import Log
from plusphase.simulation.spelling import spell

NOTE = "prediction_note"
MOST_REMARKS = 10
VALUES_AT_ONCE = 4_000_000
LEAST_ACTIVITY = 1e-3
"""A class's units that have less between them have given no answer."""

Columns = dict[str, NDArray[Any]]


class PredictionWarning(UserWarning):
    """Some rows have no answer, or one that should not be trusted."""


class Predictions(Log):
    """The rows' own columns, then `predicted_TARGET`, `confidence_TARGET` and any note."""

    answers: Sequence[str] = ()
    """The columns that were added."""
    remarks: Sequence[str] = ()
    """What is amiss, in sentences."""
    unanswered = 0

    @property
    def coverage(self) -> str:
        """Such as "10 rows, 2 without an answer"."""
        rows = f"{self.rows:,} row{'s' * (self.rows > 1)}"
        return rows + f", {self.unanswered:,} without an answer" * bool(self.unanswered)

    def __repr__(self) -> str:
        return f"<Predictions for {self.coverage}: {', '.join(self.answers)[:200]}>"

    def _repr_html_(self) -> str:
        first = {name: self[name] for name in self.answers}
        remarks = map(paragraph, self.remarks)
        return page(f"Predictions for {self.coverage}", html_table(first | self), *remarks)


class Predictor:
    """Rows that are read once, and can be answered by a network at any point of its training."""

    def __init__(self, evaluator: Evaluator, source: Any, sheet: str | None = None) -> None:
        project, layout = evaluator.project, evaluator.network.layout
        if not layout.named("target"):
            raise PlusphaseError(f'{project.name} has no layer with role "target" to predict.')
        encoded = encoded_environment(project)
        table = (
            encoded[1] if encoded else project.spec.environments[project.spec.training_environment]
        )
        has_context = project.spec.rule.has_context(project.spec)
        self._trained = None
        if isinstance(table, TableEnvironment):
            self._trained = TableRows(table, Scene(project, layout, evaluator.seed))
        self._rows = read_new_rows(source, layout, self._trained, sheet)
        self._new = NewEvents(self._rows.table, layout, self._trained, has_context)
        self._own = self._rows.columns(self._new.numeric_columns)

    def predictions(
        self, evaluator: Evaluator, provenance: Mapping[str, object], remarks: Sequence[str] = ()
    ) -> Predictions:
        new, added = self._new, Columns()
        notes = {row: list(each) for row, each in new.notes.items()}
        missing, remarks = ~new.answered, [*remarks, *self._rows.remarks, *new.remarks]
        for layer, activity in _answers(evaluator, new.events).items():
            for target, answers, confidence in self._read(evaluator, layer, activity):
                blank = ~new.answered
                if confidence is not None and (silent := np.isnan(confidence) & ~blank).any():
                    for row in np.flatnonzero(silent).tolist():
                        notes.setdefault(row, []).append(f"{target}: no unit became active")
                    remarks.append(f"No unit of {target} became active in {silent.sum():,} rows.")
                    blank, missing = blank | silent, missing | silent
                added[f"predicted_{target}"] = _blanked(answers, blank)
                if confidence is not None:
                    added[f"confidence_{target}"] = _blanked(confidence, blank)
        if notes:
            added[NOTE] = np.full(len(missing), "", object)
            added[NOTE][list(notes)] = ["; ".join(each) for each in notes.values()]
        # The table may be an earlier prediction's.
        stale = {name.casefold() for name in (*added, NOTE)}
        own = {name: each for name, each in self._own.items() if name.casefold() not in stale}
        found = Predictions(own | added, provenance)
        more = len(remarks) - MOST_REMARKS
        found.remarks = remarks[:MOST_REMARKS] + [f"{NOTE} has {more:,} more."] * (more > 0)
        found.answers, found.unanswered = list(added), int(missing.sum())
        return found

    def _read(
        self, evaluator: Evaluator, name: str, activity: Floats
    ) -> Iterator[tuple[str, NDArray[Any], NDArray[Any] | None]]:
        """Each target column's name, answers and, for classes, their confidence."""
        layer, trained = evaluator.network.layout.layers[name], self._trained
        if trained and (code := trained.codes.get(name)):
            spelt = [code.joined(each) for each in spell(trained, name, activity)[0]]
            yield code.text.column, np.array(spelt, object), None
            return
        if trained is None or name not in trained.environment.columns:
            taught = evaluator.events().pattern(name)
            if layer.count > 1 and _is_binary(taught) and (taught.sum(axis=1) == 1).all():
                yield name, *_classes(activity, layer.units or [*map(str, range(layer.count))])
                return
        if trained is None or not (encodings := trained.encodings(name)):
            names = layer.units or [f"{name}[{unit}]" for unit in range(layer.count)]
            for title, values in zip(names if layer.count > 1 else [name], activity.T, strict=True):
                yield title, _rounded(values), None
            return
        if trained.environment.top_row_first and not any(each.categories for each in encodings):
            activity = activity.reshape(len(activity), layer.size[1], -1)[:, ::-1]
            activity = activity.reshape(len(activity), -1)
        end = 0
        for each in encodings:
            for column in each.columns(trained.table):
                units = np.arange(end, end := end + (len(each.categories) or each.units))
                part, plain = activity[:, units], not (each.range or column.endswith("]"))
                if each.categories:
                    yield column, *_classes(part, each.categories)
                elif plain and len(units) == 1 and _is_binary(trained.table.numbers_or_nan(column)):
                    on = part.clip(0, 1)
                    yield column, *_classes(np.hstack([1 - on, on]), ["0", "1"])
                else:
                    quantity = Quantity(column, name, units, each.range or (0, 1), np.zeros(0))
                    yield column, _rounded(quantity.read(activity)), None


def _answers(evaluator: Evaluator, events: Events) -> dict[str, Floats]:
    """In pieces, as a test keeps every unit's answer; but a context must run through them all."""
    layout, count = events.layout, len(events)
    spec = evaluator.project.spec
    step = count if spec.rule.has_context(spec) else max(VALUES_AT_ONCE // layout.width, 1)
    pieces: dict[str, list[Floats]] = {name: [] for name in layout.named("target")}
    for rows in (slice(start, start + step) for start in range(0, count, step)):
        some = {key: getattr(events, key)[rows] for key in ("names", "patterns", "starts")}
        outcome = evaluator.test(replace(events, **some), 1, score=False)
        for name, each in pieces.items():
            each.append(outcome.act(name).copy())
    return {name: np.concatenate(each) for name, each in pieces.items()}


def _is_binary(values: NDArray[Any]) -> bool:
    return bool(np.isin(values[~np.isnan(values)], (0, 1)).all())


def _classes(activity: Floats, names: Sequence[str]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The most active unit, and its share of all their activity. Numbered classes are numbers."""
    part = activity.clip(0, None).astype(np.float64)
    total, numbered = part.sum(axis=1), all(re.fullmatch(r"0|-?[1-9]\d{0,14}", n) for n in names)
    share = part.max(axis=1) / np.where(total >= LEAST_ACTIVITY, total, np.nan)
    classes = np.array([*map(int, names)]) if numbered else np.array(names, object)
    return classes[activity.argmax(axis=1)], share.round(4)


def _rounded(values: NDArray[Any]) -> NDArray[Any]:
    """To the seven digits that the network works with."""
    largest = np.abs(values).max(initial=0, where=np.isfinite(values))
    return values.astype(np.float64).round(6 - int(np.floor(np.log10(largest or 1))))


def _blanked(values: NDArray[Any], blank: Flags) -> NDArray[Any]:
    if not blank.any():
        return values
    nothing: Any = np.nan if values.dtype.kind == "f" else None
    return np.where(blank, nothing, values)
