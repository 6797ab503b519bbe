"""What the processes and environments of a PDP++ project say about training."""

from collections.abc import Iterator

import numpy as np

from plusphase.errors import PlusphaseError
from plusphase.files.ta_dump import Node
from plusphase.files.tables.emergent import sheet_order
from plusphase.files.tables.table import check_size
from plusphase.files.weights.weight_set import check_count
from plusphase.formats.emergent.conversion import (
    Conversion,
    ImportedLayer,
    ImportedTable,
    InheritedSpec,
    Schedule,
)

TOTALS = {"SUM": "sum_sse", "AVG": "avg_sse", "COUNT": "cnt_err"}
NEUTRAL_PATTERN = {"noise.type": "NONE", "use_flags": "USE_NO_FLAGS", "layer_flags": "DEFAULT"}
USUAL_PROCESSES = {
    *("TrainProcess", "EpochProcess", "SequenceEpoch", "SequenceProcess", "BpTrial"),
    *("LeabraTrial", "LeabraSettle", "LeabraCycle"),
}


class Processes:
    """The training of a PDP++ project, up to version 3."""

    def __init__(self, conversion: Conversion) -> None:
        self.conversion = conversion
        self.follow = conversion.dump.follow
        self.report = conversion.report
        self.top = conversion.dump.top
        self.all = list(self.top["processes"].leaves())
        self.train = next((each for each in self.all if each.type == "TrainProcess"), Node())
        self.chain = [self.train]
        while (below := self.follow(self.chain[-1], "sub_proc")) and below not in self.chain:
            self.chain.append(below)
            check_count(len(self.chain), "processes")
        self.network = self._own("network")
        self.environment = self._own("environment")
        self.layers = list(self.network["layers"].leaves())
        check_count(len(self.layers), "layers")
        self.roles = {
            self._layer(pattern): pattern.text("type").casefold()
            for spec in self.environment["event_specs"].leaves()
            for pattern in spec["patterns"].leaves()
            if pattern.text("type") in ("INPUT", "TARGET")
        }

    def role(self, layer: Node) -> str:
        return self.roles.get(layer, "hidden")

    def schedule(self) -> Schedule:
        self._report_processes()
        epoch = next((each for each in self.chain if each.text("wt_update")), Node())
        schedule = Schedule(order=epoch.text("order", "PERMUTED"))
        schedule.update = epoch.text("wt_update", "ON_LINE")
        if self.train:
            schedule.epochs = int(self.train.number("epoch.max"))
        for process in self.all:
            if process.type == "BatchProcess" and self.follow(process, "sub_proc") is self.train:
                schedule.runs = int(process.number("batch.max"))
        for process in self.chain:
            if process.type == "LeabraSettle":
                schedule.settling["max_cycles"] = process.number("cycle.max", 60)
                schedule.settling["min_cycles"] = process.number("min_cycles", 15)
            for stat in (*process["loop_stats"].leaves(), *process["final_stats"].leaves()):
                self._read_statistic(process, stat, schedule)
        return schedule

    def tables(self, layers: list[ImportedLayer]) -> Iterator[ImportedTable]:
        """The environments. The first is the one trained on, even if it has no events."""
        others = (
            each for each in self.top["environments"].leaves() if each is not self.environment
        )
        patterned = {each.node: each for each in layers if each.role in ("input", "target")}
        for environment in (self.environment, *others):
            if environment.type not in ("Environment", ""):
                self.report(
                    f"only the stored events of this {environment.type:.40} came in.",
                    environment.name,
                )
            yield self._patterns(environment, patterned)

    def _patterns(self, environment: Node, layers: dict[Node, ImportedLayer]) -> ImportedTable:
        events = list(environment["events"].leaves())
        check_size(environment.name, len(events), sum(each.count for each in layers.values()))
        patterns = {}
        for row, event in enumerate(events):
            specs = self.follow(event, "spec.spec")["patterns"].leaves()
            for spec, pattern in zip(specs, event["patterns"].leaves(), strict=False):
                if (layer := layers.get(self._layer(spec))) is None:
                    continue
                place = f"{layer.name}'s patterns"
                self.conversion.check_neutral(InheritedSpec((spec,)), place, NEUTRAL_PATTERN)
                if spec.type != "PatternSpec":
                    self.report(f"{spec.type:.40} did not come in.", place)
                if layer.name not in patterns:
                    patterns[layer.name] = np.zeros((len(events), layer.count), np.float32)
                try:
                    with np.errstate(over="ignore"):
                        values = np.array(pattern["value"].cells()[: layer.count], np.float32)
                except ValueError:
                    raise PlusphaseError(f"event {event.name:.80}: a value is no number.") from None
                patterns[layer.name][row, : len(values)] = values
        for layer in layers.values():
            if layer.name in patterns:
                patterns[layer.name] = patterns[layer.name][:, sheet_order(layer.dimensions)]
        sequences = None
        if any(each.type == "SequenceEpoch" for each in self.chain):
            groups = environment["events.gp"].items()
            sequences = ["0"] * len(environment["events"].items())
            sequences += [str(n) for n, group in enumerate(groups, 1) for _ in group.leaves()]
        return ImportedTable(environment.name, [each.name for each in events], patterns, sequences)

    def _read_statistic(self, process: Node, stat: Node, schedule: Schedule) -> None:
        if stat.type == "SE_Stat":
            schedule.tolerance = stat.number("tolerance")
        stopping = [value for value in stat.children.values() if value.number("stopcrit.flag")]
        if not stopping:
            return
        limit = stopping[0].number("stopcrit.val")
        total = TOTALS.get(self.follow(stat, "time_agg.from").text("time_agg.op"))
        falls = stopping[0].text("stopcrit.rel") in ("LESSTHANOREQUAL", "LESSTHAN")
        if stat.type == "LeabraMaxDa":
            schedule.settling["settled"] = limit
        elif stat.type == "SE_Stat" and process is self.train and total and falls:
            schedule.stop = total, limit, max(1, int(stopping[0].number("stopcrit.cnt")))
        else:
            self.report("this stop rule did not come in.", stat.name)

    def _report_processes(self) -> None:
        if not self.train:
            self.report("No training process was found, so the run's length is our default.")
        for process in filter(None, self.chain):
            if process.type not in USUAL_PROCESSES or process.text("type") == "SCRIPT":
                self.report("this process is replaced by the standard one.", process.name)
            neutral = {"phase_order": "MINUS_PLUS"}
            if process.type == "SequenceProcess":
                neutral["order"] = "SEQUENTIAL"
            self.conversion.check_neutral(InheritedSpec((process,)), process.name, neutral)
            if any(process[f"{when}_procs"].items() for when in ("init", "loop", "final")):
                self.report("the extra processes that it calls are not run.", process.name)
        for script in self.top["scripts"].leaves():
            self.report("not run; parameters and tables are as last saved.", script.name)

    def _own(self, member: str) -> Node:
        return self.follow(self.train, member) or next(self.top[f"{member}s"].leaves(), Node())

    def _layer(self, pattern: Node) -> Node:
        way = pattern.text("to_layer")
        if way == "LAY_NAME":
            return next((e for e in self.layers if e.name == pattern.text("layer_name")), Node())
        index = {"FIRST": 0, "LAST": len(self.layers) - 1}.get(
            way, int(pattern.number("layer_num"))
        )
        return self.layers[index] if 0 <= index < len(self.layers) else Node()
