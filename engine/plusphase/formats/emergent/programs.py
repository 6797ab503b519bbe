"""What emergent's programs say about training. They are read, and never run."""

import re
from collections.abc import Iterator

import numpy as np

from plusphase.arrays import Floats
from plusphase.files.ta_dump import Node
from plusphase.files.tables.emergent import data_table, sheet_size
from plusphase.files.tables.table import Table, check_size
from plusphase.files.weights.weight_set import check_count
from plusphase.formats.emergent import known
from plusphase.formats.emergent.conversion import (
    MOST_INTERVAL,
    STATISTICS,
    Conversion,
    ImportedLayer,
    ImportedTable,
    ImportedTest,
    Schedule,
)
from plusphase.formats.emergent.flex import configured, read_flex
from plusphase.formats.emergent.specs import rounded
from plusphase.formats.emergent.statements import (
    code,
    is_test,
    number_of,
    only_records,
    unusual,
    variable,
)

ORDERS = ("SEQUENTIAL", "PERMUTED", "RANDOM")
STOP = re.compile(r"network(?:\.|->)(\w{1,40})(?:\.avg)? ?<= ?([\w.\-]{1,40})")
REPEATS = re.compile(r"n_under_cnt *(>=?) *n_under_thr")
PERIODIC = re.compile(
    r"(?:\w{1,40} > 0 && )?\(?(?:network(?:\.|->))?epoch\)? ?% ?(\w{1,40}) ?== ?0"
)
STANDARD_TOOLS = ("NetworkToggleLesion", "PositionLayersFromTable", "ChooseRandomEvent")


class Programs:
    """The training of an emergent project, version 4 and later."""

    def __init__(self, conversion: Conversion) -> None:
        self.conversion = conversion
        self.follow = conversion.dump.follow
        self.report = conversion.report
        self.top = conversion.dump.top
        self.all = list(self.top["programs"].leaves())
        check_count(len(self.all), "programs")
        # Others may hold copies of these variables; the training program's count.
        trainers = [e for e in self.all if variable(e, "max_epoch") or variable(e, "init_prog")]
        trainers.sort(key=lambda each: (not self._calls(each), not each.name.endswith("Train")))
        self.train = trainers[0] if trainers else Node()
        self._config = configured(conversion, self.train)
        self.tests: dict[Node, None] = {}
        self.called = self._reached(self.train)
        named = self._object(self.train, "network")
        self.network = named or next(self.top["networks"].leaves(), Node())
        statements = (each for program in self.called for each in code(program))
        self.loop = next((e for e in statements if e.type.endswith("DataLoop")), Node())

    def role(self, layer: Node) -> str:
        kind = self.conversion.settings(layer).text("layer_type")
        return {"INPUT": "input", "TARGET": "target"}.get(kind, "hidden")

    def schedule(self) -> Schedule:
        network, tests = self.conversion.settings(self.network), self._periodic_tests()
        self._report_programs(tests)
        schedule = Schedule(update=network.text("wt_update", "ON_LINE"), runners=[self.network])
        if variable(self.train, "train_mode").text("int_val") == "0":
            schedule.update = "TEST"
        schedule.batch_size = int(network.number("small_batch_n", 10))
        schedule.tests = [each for found in tests.values() for each in found or ()]
        if self.train:
            schedule.epochs = int(
                number_of(self._first("max_epoch") or self._first("train_epochs"))
            )
        for program in self.all:
            if self.train in self._calls(program):
                runs = _number(program, "max_batch") or _number(program, "n_batches")
                schedule.runs = int(runs) or schedule.runs
        prefix = "group_" if "Grouped" in self.loop.type else ""
        schedule.order = self._order(prefix) or schedule.order
        if prefix and self._order("item_") != "SEQUENTIAL":
            self.report("Events keep their order within each group.")
        schedule.stop = self._stop()
        schedule.consolidate_every = self._consolidation()
        schedule.settling = self._settling()
        read_flex(self.conversion, schedule, self.called, self._first)
        return schedule

    def _consolidation(self) -> int:
        """The epochs between the calls of Compute_StableWeights, or 0 if there are none."""
        for program in self.called:
            for owner in (program, *code(program)):
                calls = [*owner["prog_code"].items(), *owner["true_code"].items()]
                live = (each for each in calls if "OFF" not in each.flags("flags"))
                if any(each.text("method").endswith("::Compute_StableWeights") for each in live):
                    rule = PERIODIC.fullmatch(owner.text("cond.expr").strip())
                    return min(self._interval(program, rule[1]), MOST_INTERVAL) if rule else 1
        return 0

    def _interval(self, program: Node, written: str) -> int:
        if written.isdecimal():
            return int(written)
        return int(number_of(self._config.get(written) or variable(program, written)))

    def _first(self, name: str) -> Node:
        """A variable of the first program in training that has it, or the one that it copies."""
        if name in self._config:
            return self._config[name]
        found = next(filter(None, (variable(each, name) for each in self.called)), Node())
        return variable(self.follow(found, "init_from"), name) or found

    def _settling(self) -> dict[str, float]:
        network, constraint = self.conversion.settings(self.network), self.network.type[:2] == "Cs"
        least = number_of(self._first("min_cycles"), 5) if constraint else 15
        settled = network.number("maxda_stopcrit", 0.01 if constraint else 0.005)
        return {
            "max_cycles": network.number("cycle_max", 100 if constraint else 60),
            "min_cycles": network.number("min_cycles", least),
            "settled": max(rounded(settled), 0),
        }

    def tables(self, layers: list[ImportedLayer]) -> Iterator[ImportedTable]:
        """The tables of patterns. The first is the one trained on, even if it has no rows."""
        everything = list(self.top["data"].leaves())
        trained = self.follow(self._first("input_data"), "object_val")
        trained = trained or next(iter(everything), Node())
        writers = self._writers(layers)
        for node in (trained, *(each for each in everything if each is not trained)):
            held = {each.name for each in node["data"].items() if each.type != "String_Data"}
            for layer in layers if node is trained else ():
                if layer.node.name in held and layer.node.text("layer_type") == "OUTPUT":
                    self.report("its patterns, which only scored it, are left out.", layer.name)
            if node is trained or held & {column for column, _, _ in writers}:
                table = self._patterns(node, writers)
                # A program that fills one row for each trial leaves only its last event there.
                filled = (
                    node is trained and len(table.events) == 1 and any(map(unusual, self.called))
                )
                yield ImportedTable(table.name, [], {}) if filled else table

    def _patterns(
        self, node: Node, writers: list[tuple[str, ImportedLayer, Node]]
    ) -> ImportedTable:
        table = data_table(node, f"table {node.name:.80}")
        patterns: dict[str, Floats] = {}
        for column, layer, writer in writers:
            if column in table.shapes or table.find(column):
                check_size(
                    table.name, len(table), layer.count + sum(p.shape[1] for p in patterns.values())
                )
                blank = np.zeros((len(table), layer.count), np.float32)
                _paste(patterns.setdefault(layer.name, blank), layer, table, column, writer)
        names = table.text("name") if table.find("name") else [""] * len(table)
        sequences = None
        if "Grouped" in self.loop.type:
            index = int(self.loop.number("group_col"))
            grouping = (node["data"].children.get(index) or Node()).name
            sequences = table.text(grouping) if table.find(grouping) else None
        return ImportedTable(node.name, names, patterns, sequences)

    def _writers(self, layers: list[ImportedLayer]) -> list[tuple[str, ImportedLayer, Node]]:
        """Which column goes to which layer. Without a LayerWriter, they go by name."""
        patterned = {each.node.name: each for each in layers if each.role in ("input", "target")}
        found = []
        for program in self.called:
            for writer in program["objs"].descendants():
                layer = patterned.get(writer.text("layer_name"))
                if layer and writer.text("net_target") == "LAYER":
                    found.append(
                        (writer.text("chan_name") or writer.text("col_name"), layer, writer)
                    )
                    place = f"{layer.name}'s patterns"
                    self.conversion.audit(self.conversion.settings(writer), place, known.WRITER)
        return found or [(name, layer, Node()) for name, layer in patterned.items()]

    def _order(self, prefix: str) -> str:
        order = self.follow(self.loop, f"{prefix}order_var").text("int_val")
        if order in ("0", "1", "2"):
            return ORDERS[int(order)]
        return self.loop.text(f"{prefix}order")

    def _stop(self) -> tuple[str, float, int] | None:
        stop, repeats = None, 1
        for statement in code(self.train):
            if rule := STOP.fullmatch(condition := statement.text("cond.expr").strip()):
                limit = _number(self.train, rule[2], -1)
                if re.fullmatch(r"\d+\.?\d*", rule[2]):
                    limit = float(rule[2])
                stop = stop or ((rule[1], rounded(limit)) if limit >= 0 else None)
            elif rule := REPEATS.fullmatch(condition):
                repeats = max(1, int(_number(self.train, "n_under_thr")) + (rule[1] == ">"))
            elif statement.type == "IfBreak":
                self.report(f"The stop rule '{condition:.100}' did not come in.")
        return (*stop, repeats) if stop else None

    def _periodic_tests(self) -> dict[Node, list[ImportedTest] | None]:
        """The test programs that plainly run on their own table every so many epochs.

        One that its interval switches off has None.
        """
        tests: dict[Node, list[ImportedTest] | None] = {}
        for program in self.called:
            for statement in code(program):
                if not (rule := PERIODIC.fullmatch(statement.text("cond.expr").strip())):
                    continue
                every = self._interval(program, rule[1])
                for call in statement["true_code"].items():
                    test = self.follow(call, "target")
                    if "OFF" in call.flags("flags") or test not in self.tests:
                        continue
                    given = {e.name: e.text("expr.expr").strip() for e in call["prog_args"].items()}
                    table = self._object(test, "input_data")
                    if given.get("input_data"):
                        table = self._object(program, given["input_data"])
                    is_on = 1 <= every <= MOST_INTERVAL
                    tests[test] = list(self._measured(test, table.name, every)) if is_on else None
        return tests

    def _measured(self, test: Node, table: str, every: int) -> Iterator[ImportedTest]:
        """What its own monitors record of an epoch, unless it does more than test."""
        if any(map(unusual, self._reached(test))):
            return
        found = []
        for program in dict.fromkeys((test, *self._calls(test))):
            for item in program["objs"].descendants():
                if (statistic := item.text("variable").removesuffix(".avg")) in STATISTICS:
                    found.append(ImportedTest(item.name, statistic, table, every))
        yield from found or [ImportedTest("sum_sse", "sum_sse", table, every)]

    def _report_programs(self, imported: dict[Node, list[ImportedTest] | None]) -> None:
        if not self.train:
            self.report("No training program was found, so the run's length is our default.")
        for program in self.called:
            if found := unusual(program):
                self.report(
                    f"part of training, but not run: {', '.join(found)[:300]}.", program.name
                )
        for program in self.tests:
            if imported.get(program, []) == []:
                self.report("this test during training did not come in.", program.name)
        seen = {*self.called, *(each for test in self.tests for each in self._reached(test))}
        for program in self.all:
            idle = only_records(program) or program.name in STANDARD_TOOLS
            if program not in seen and not idle and unusual(program):
                self.report("not run; parameters and tables are as last saved.", program.name)

    def _reached(self, start: Node) -> list[Node]:
        """A program and all that it calls, but for tests and record keeping."""
        reached, waiting = {}, [start]
        while waiting:
            program = waiting.pop()
            if program in reached or only_records(program):
                continue
            if program is not start and is_test(program):
                if start is self.train:
                    self.tests[program] = None
                continue
            reached[program] = True
            waiting += self._calls(program)[::-1]
        return list(reached)

    def _calls(self, program: Node) -> list[Node]:
        return [target for target in map(self._target, code(program)) if target]

    def _target(self, statement: Node) -> Node:
        if statement.type == "ProgramCallVar":
            name = self.follow(statement, "prog_name_var").text("string_val")
            return next((each for each in self.all if each.name == name), Node())
        return self.follow(statement, "target")

    def _object(self, program: Node, name: str) -> Node:
        return self.follow(variable(program, name), "object_val")


def _number(program: Node, name: str, default: float = 0) -> float:
    return number_of(variable(program, name), default)


def _paste(patterns: Floats, layer: ImportedLayer, table: Table, column: str, writer: Node) -> None:
    """As emergent did: from an offset, with whatever overhangs the layer cut off."""
    values = table.matrix(column) if column in table.shapes else table.numbers(column)[:, None]
    (across, up), (wide, high) = table.shapes.get(column, (1, 1)), sheet_size(layer.dimensions)
    if layer.node.number("un_geom.n_not_xy") and layer.dimensions[1:] == (1, 1, 1):
        across, up = across * up, 1
    ys, xs = np.divmod(np.arange(across * up), across)
    xs, ys = (
        at + np.clip(writer.number(f"offset.{axis}"), -1e9, 1e9).astype(int)
        for at, axis in ((xs, "x"), (ys, "y"))
    )
    inside = (xs >= 0) & (xs < wide) & (ys >= 0) & (ys < high)
    with np.errstate(over="ignore"):
        patterns[:, (ys * wide + xs)[inside]] = values[:, inside]
