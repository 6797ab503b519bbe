"""What the processes and environments of a PDP++ project say about training."""

import re
from bisect import bisect
from collections.abc import Iterator

import numpy as np

from plusphase.errors import PlusphaseError
from plusphase.files.ta_dump import Node
from plusphase.files.tables.emergent import sheet_order
from plusphase.files.tables.table import MOST_CELLS, check_size
from plusphase.files.weights.weight_set import check_count
from plusphase.formats.emergent import known
from plusphase.formats.emergent.conversion import (
    MOST_INTERVAL,
    Conversion,
    ImportedLayer,
    ImportedTable,
    ImportedTest,
    Schedule,
)
from plusphase.formats.emergent.specs import InheritedSpec, rounded

TOTALS = {"SUM": "sum_sse", "AVG": "avg_sse", "COUNT": "cnt_err"}
USUAL_PROCESS = re.compile(
    r"(?:Train|N?Epoch|Sequence)Process|SequenceEpoch|DMemEpochProc|RBpSequence|CsSample|"
    r"(?:R?Bp|APBp|So|Cs|Leabra)(?:Trial|Settle|Cycle)"
)
ONLY_RECORDS = re.compile(r"(?:Save(?:Nets|Wts)|InitWts|Disp\w+|ClearLog)Proc")
STARTS = ("TrainProcess", "NEpochProcess")
LINK = "Process_Group @."
"""The key under which a list holds its link to a process."""
MOST_TICKS = 100_000


class Processes:
    """The training of a PDP++ project, up to version 3."""

    def __init__(self, conversion: Conversion) -> None:
        self.conversion = conversion
        self.follow = conversion.dump.follow
        self.report = conversion.report
        self.top = conversion.dump.top
        self.all = list(self.top["processes"].leaves())
        check_count(len(self.all), "processes")
        starts = [each for kind in STARTS for each in self.all if each.type == kind]
        starts += [each for each in self.all if each.text("wt_update")]
        self.chain = self._chain(next(iter(starts), Node()))
        self.train = self.chain[0]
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
        self._audited: set[Node] = set()
        timed = (each for each in self.chain if each.type == "RBpTrial")
        self.dt = conversion.settings(next(timed, Node())).number("dt")
        """The time between an RBp trial and the next."""

    def _chain(self, start: Node) -> list[Node]:
        chain = [start]
        while (below := self.follow(chain[-1], "sub_proc")) and below not in chain:
            chain.append(below)
        return chain

    def role(self, layer: Node) -> str:
        return self.roles.get(layer, "hidden")

    def schedule(self) -> Schedule:
        settings = self.conversion.settings
        epoch = settings(next((each for each in self.chain if each.text("wt_update")), Node()))
        schedule = Schedule(order=epoch.text("order", "PERMUTED"))
        self._read_processes(schedule)
        schedule.update = epoch.text("wt_update", "ON_LINE")
        schedule.batch_size = int(epoch.number("batch_n", 10))
        if schedule.update == "SMALL_BATCH" and epoch.text("small_batch") == "SEQUENCE":
            lengths = [len(each.items()) for each in self.environment["events.gp"].items()]
            schedule.batch_size *= max(lengths, default=1)
            if len(set(lengths)) > 1:
                self.report("A batch holds a fixed number of events, and not of sequences.")
        if self.train:
            schedule.epochs = int(settings(self.train).number("epc_ctr.max epoch.max", 1))
        for process in self.all:
            if process.type == "BatchProcess" and self.follow(process, "sub_proc") is self.train:
                schedule.runs = int(process.number("batch.max"))
        for process in self.chain:
            schedule.settling |= self._settling(settings(process))
            for stat in (*process["loop_stats"].leaves(), *process["final_stats"].leaves()):
                self._read_statistic(process, stat, schedule)
        return schedule

    def _settling(self, process: InheritedSpec) -> dict[str, float]:
        if process.type == "LeabraSettle":
            cycles = process.number("cycle.max", 60), process.number("min_cycles", 15)
            # It ends early only if one of its statistics says so.
            return {"max_cycles": cycles[0], "min_cycles": cycles[1], "settled": 0}
        if process.type in ("CsSettle", "APBpSettle"):
            return {"max_cycles": process.number("cycle.max", 100 if "Cs" in process.type else 50)}
        if process.type == "CsSample":
            return {"samples": process.number("sample.max", 1)}
        if process.type == "RBpTrial" and self.dt > 0:
            groups = self.environment["events.gp"].items()
            window = round(process.number("time_window") / self.dt)
            if groups and not process.number("real_time"):
                window = max(len(self._ticks(self.environment, each)) for each in groups)
            return {"window": window, "gap": round(process.number("bp_gap", 1) / self.dt)}
        return {}

    def tables(self, layers: list[ImportedLayer]) -> Iterator[ImportedTable]:
        """The environments. The first is the one trained on, even if it has no events."""
        others = (
            each for each in self.top["environments"].leaves() if each is not self.environment
        )
        patterned = {each.node: each for each in layers if each.role in ("input", "target")}
        for environment in (self.environment, *others):
            if environment.type == "InteractiveScriptEnv":
                yield ImportedTable(environment.name, [], {})
                continue
            if environment.type not in ("Environment", "TimeEnvironment", ""):
                self.report(
                    f"only the stored events of this {environment.type:.40} came in.",
                    environment.name,
                )
            yield self._patterns(environment, patterned)

    def _ticks(self, environment: Node, group: Node) -> list[Node]:
        """A sequence's events. Timed ones are repeated for each tick, and a gap is an empty one."""
        events = list(group.leaves())
        if not (group.text("end_time") and self.dt > 0 and events):
            return events
        way = group.text("interpolate", "USE_ENVIRO")
        way = environment.text("interpolate", "CONSTANT") if way == "USE_ENVIRO" else way
        if way not in ("CONSTANT", "PUNCTATE"):
            self.report(f"{way:.40} interpolation between events runs as CONSTANT.", group.name)
        events = [each for each in events if each.number("time") >= 0]
        times = [each.number("time") / self.dt for each in events]
        count = round(max([group.number("end_time") / self.dt, *times]))
        check_size(environment.name, count, MOST_CELLS // MOST_TICKS)
        ticks = []
        for tick in range(1, count + 1):
            latest = bisect(times, tick + 1e-3) - 1
            shown = latest >= 0 and (way != "PUNCTATE" or times[latest] > tick - 1e-3)
            ticks.append(events[latest] if shown else Node())
        return ticks

    def _patterns(self, environment: Node, layers: dict[Node, ImportedLayer]) -> ImportedTable:
        width = sum(each.count for each in layers.values())
        events, sequences = list(environment["events"].leaves()), None
        if any(each.type == "SequenceEpoch" for each in self.chain):
            events = environment["events"].items()
            sequences = ["0"] * len(events)
            for number, group in enumerate(environment["events.gp"].items(), 1):
                events += self._ticks(environment, group)
                sequences += [str(number)] * (len(events) - len(sequences))
                check_size(environment.name, len(events), width)
        check_size(environment.name, len(events), width)
        patterns, given = {}, []
        for row, event in enumerate(events):
            if event["patterns.gp"].items():
                self.conversion.lack("groups of patterns, of which one is drawn by chance")
            specs = self.follow(event, "spec.spec")["patterns"].leaves()
            given.append(set[str]())
            for spec, pattern in zip(specs, event["patterns"].leaves(), strict=False):
                layer = layers.get(self._layer(spec))
                if layer is None or spec.text("type") == "INACTIVE":
                    continue
                if spec not in self._audited:
                    self._audit_pattern(spec, layer)
                if layer.name not in patterns:
                    patterns[layer.name] = np.zeros((len(events), layer.count), np.float32)
                try:
                    with np.errstate(over="ignore"):
                        values = np.array(pattern["value"].cells()[: layer.count], np.float32)
                except ValueError:
                    raise PlusphaseError(f"event {event.name:.80}: a value is no number.") from None
                patterns[layer.name][row, : len(values)] = values
                given[-1].add(layer.name)
        targets = {each.name for each in layers.values() if each.role == "target"} & set(patterns)
        taught = [not targets or bool(targets & each) for each in given]
        for layer in layers.values():
            if layer.name in patterns:
                patterns[layer.name] = patterns[layer.name][:, sheet_order(layer.dimensions)]
                needed = (
                    e for e, own in zip(given, taught, strict=True) if own or layer.role == "input"
                )
                if any(layer.name not in each for each in needed):
                    self.report("events that give it no pattern give it zeros.", layer.name)
        names = [each.name for each in events]
        return ImportedTable(
            environment.name, names, patterns, sequences, None if all(taught) else taught
        )

    def _audit_pattern(self, spec: Node, layer: ImportedLayer) -> None:
        self._audited.add(spec)
        settings, place = self.conversion.settings(spec), f"{layer.name}'s patterns"
        settings.expect("type", layer.role.upper())
        if spec.type != "PatternSpec":
            self.report(f"{spec.type:.40} did not come in.", place)
        self.conversion.audit(settings, place, known.PATTERN)

    def _read_statistic(self, process: Node, stat: Node, schedule: Schedule) -> None:
        if squared := stat.type.endswith("SE_Stat"):
            schedule.tolerance = stat.number("tolerance")
        stopping = [value for value in stat.children.values() if value.number("stopcrit.flag")]
        if not stopping:
            return
        limit = rounded(stopping[0].number("stopcrit.val"))
        total = TOTALS.get(self.follow(stat, "time_agg.from").text("time_agg.op"))
        falls = stopping[0].text("stopcrit.rel") in ("LESSTHANOREQUAL", "LESSTHAN")
        if stat.type in ("LeabraMaxDa", "CsMaxDa"):
            schedule.settling["settled"] = limit
        elif stat.type == "APBpMaxDa_De":
            return  # the notice on Almeida-Pineda covers it
        elif squared and process is self.train and total and falls:
            if stat.type == "RBpSE_Stat" and total != "cnt_err" and self.dt > 0:
                limit = rounded(limit / self.dt)  # it weighs each tick's error by dt
            schedule.stop = total, limit, max(1, int(stopping[0].number("stopcrit.cnt")))
        else:
            self.report("this stop rule did not come in.", stat.name)

    def _read_processes(self, schedule: Schedule) -> None:
        if not self.train:
            self.report("No training process was found, so the run's length is our default.")
        for process in filter(None, self.chain):
            if not USUAL_PROCESS.fullmatch(process.type) or process.text("type") == "SCRIPT":
                self.report("this process is replaced by the standard one.", process.name)
            else:
                schedule.runners.append(process)
            extra = [
                e for when in ("init", "loop", "final") for e in process[f"{when}_procs"].items()
            ]
            unknown = sum(not ONLY_RECORDS.fullmatch(each.type) for each in extra)
            if unknown == 1 and process is self.train and (test := self._test()):
                schedule.tests.append(test)
            elif unknown:
                self.report("the extra processes that it calls are not run.", process.name)
        for script in self.top["scripts"].leaves():
            self.report("not run; parameters and tables are as last saved.", script.name)

    def _test(self) -> ImportedTest | None:
        """The epoch of tests that training calls every so many epochs, if it is a plain one."""
        link = Node()
        link.values["to"] = self.train["loop_procs"].values.get(LINK, "").rpartition(" ")[2]
        epoch = self.follow(link, "to")
        plain = epoch.type == "EpochProcess" and epoch.text("wt_update") == "TEST"
        if not plain or self.follow(epoch, "network") is not self.network:
            return None
        every = min(max(int(epoch.number("mod.m")), 1), MOST_INTERVAL)
        return ImportedTest("sum_sse", "sum_sse", self.follow(epoch, "environment").name, every)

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
