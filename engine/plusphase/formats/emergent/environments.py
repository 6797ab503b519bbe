"""Turning an imported project's tables into environments."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from plusphase.errors import PlusphaseError
from plusphase.files.names import fresh_name
from plusphase.files.tables.table import MOST_CELLS
from plusphase.files.tables.writing import Column, write_table
from plusphase.files.weights.weight_set import check_count
from plusphase.formats.emergent.conversion import Conversion, ImportedTable
from plusphase.project.nested import Tables


class Environments:
    """Adds the tables' files to a conversion, and hides the layers that training does not feed."""

    def __init__(self, conversion: Conversion, tables: Iterable[ImportedTable]) -> None:
        self.conversion = conversion
        self.tables: Tables = {}
        self.complete: dict[str, str] = {}
        """The new names of the tables that feed every layer that training does."""
        self._cells, self._unfed = 0, set[str]()
        tables = iter(tables)
        self._trained = trained = next(tables)
        all_zero = not any(each.any() for each in trained.patterns.values())
        # A network that only settles, as on a Necker cube, may well do so without input.
        settles = conversion.schedule.update == "TEST" and trained.events and trained.patterns
        if blank := all_zero and not settles:
            self._trained = self._blank()
        self.scored: Tables = {"where": {"taught": "yes"}} if self._trained.taught else {}
        """What a statistic of the training needs, so as to skip events without targets."""
        for place, layer in enumerate(conversion.layers):
            if layer.role in ("input", "target") and layer.name not in self._trained.patterns:
                self._unfed.add(layer.name)
                conversion.layers[place] = replace(layer, role="hidden")
        self.unscored = all_zero and not blank
        own = self._add(self._trained)
        own |= {"placeholder": True} if blank else self._order(len(trained.events))
        own |= {"learn": False} if conversion.schedule.update == "TEST" else {}
        for table in tables:
            self._add(table)

    def report(self) -> None:
        """Say where the patterns make a difference, once the layers' settings are known."""
        conversion, patterns = self.conversion, self._trained.patterns
        for unfed in (each.name for each in conversion.layers if each.name in self._unfed):
            conversion.report("no patterns feed it, so it is hidden.", unfed)
        carried = conversion.carries_activity and self._trained.sequences
        if carried and conversion.trial("sequence_init") != "INIT_STATE":
            conversion.report("Each sequence starts from rest, which in the original it did not.")
        for layer, least in conversion.pattern_thresholds.items():
            if ((patterns[layer] >= least) != (patterns[layer] >= 0.5)).any():
                conversion.report(f"k counts its values from 0.5, and not from {least:g}.", layer)

    def _order(self, rows: int) -> Tables:
        schedule = self.conversion.schedule
        if schedule.order == "RANDOM":
            return {"draws": schedule.draws or len(set(self._trained.sequences or range(rows)))}
        if schedule.order not in ("SEQUENTIAL", "PERMUTED"):
            self.conversion.report(f"The order {schedule.order:.40} runs as PERMUTED.")
        return {} if schedule.draws in (0, rows) else {"draws": schedule.draws, "in_rounds": True}

    def _add(self, table: ImportedTable) -> Tables:
        given = self._trained.patterns
        patterns = {layer: each for layer, each in table.patterns.items() if layer in given}
        if not table.events or not patterns:
            return {}
        self._cells += sum(each.size for each in patterns.values())
        if self._cells > MOST_CELLS:
            raise PlusphaseError(f"its tables are over the limit of {MOST_CELLS:,} cells.")
        if not all(np.isfinite(each).all() for each in patterns.values()):
            raise PlusphaseError(f"table {table.name:.80}: a value is not a finite number.")
        name = fresh_name(table.name, self.tables, "patterns")
        own: Tables = {"kind": "table", "file": f"{name}.csv"}
        columns: dict[str, Column] = {"name": table.events}
        columns |= {"sequence": table.sequences} if table.sequences else {}
        if table.taught:
            columns["taught"] = ["yes" if each else "no" for each in table.taught]
            own["when"] = {"taught": {"no": {"learn": False}}}
        if self.conversion.schedule.order == "SEQUENTIAL":
            own["order"] = "sequential"
        self.conversion.files[own["file"]] = write_table(columns | patterns, own["file"])
        if patterns.keys() == given.keys():
            self.complete[table.name] = name
        self.tables[name] = own
        check_count(len(self.tables), "tables")
        return own

    def _blank(self) -> ImportedTable:
        conversion = self.conversion
        conversion.report(
            "The training patterns did not come in: the project has none yet, made them as it "
            "ran, or read them from another file. It does not train until you draw some in Build, "
            "or give it a table as environments.patterns.file."
        )
        layers = conversion.layers
        if not any(layer.role in ("input", "target") for layer in layers):
            conversion.report("no layer took patterns, so this one is the input.", layers[0].name)
            layers[0] = replace(layers[0], role="input")
        patterned = [layer for layer in layers if layer.role in ("input", "target")]
        patterns = {each.name: np.zeros((1, each.count), np.float32) for each in patterned}
        return ImportedTable("patterns", ["blank"], patterns)
