"""What emergent's programs say about training. They are read, and never run."""

import re
from collections.abc import Iterator

import numpy as np

from plusphase.arrays import Floats
from plusphase.files.ta_dump import Node
from plusphase.files.tables.emergent import data_table, sheet_size
from plusphase.files.tables.table import Table, check_size
from plusphase.files.weights.weight_set import check_count
from plusphase.formats.emergent.conversion import (
    STATISTICS,
    Conversion,
    ImportedLayer,
    ImportedTable,
    ImportedTest,
    Schedule,
)

MOST_INTERVAL = 1_000_000
ORDERS = ("SEQUENTIAL", "PERMUTED", "RANDOM")
STOP = re.compile(r"network(?:\.|->)(\w{1,40}) ?<= ?([\w.\-]{1,40})")
PERIODIC = re.compile(r"\(?(?:network(?:\.|->))?epoch\)? ?% ?(\w{1,40}) ?== ?0")
# What the programs that came with emergent are made of. Anything else may change the results.
USUAL_STATEMENT = re.compile(
    r"Net\w+|\w+Loop|If\w*|Else\w*|Comment|Print\w+|ProgramCall|AssignExpr|VarIncr|LocalVars|"
    r"WtInitPrompt|ResetDataRows|StopStepPoint|CodeBlock|FunctionCall|Function|ReturnExpr|Switch|"
    r"CaseBlock|MiscCall|BlankLineEl"
)
USUAL_METHOD = re.compile(
    r"(?:TimeUsed\w*|RndSeed\w*|NetMonitor|LayerWriter|taString)::\w+|\w+::(?:CheckConfig|Build|"
    r"Init_(?:Weights|InputData|Epoch|Sequence)|Compute_\w+|(?:Trial|Settle|Cycle|Quarter)_\w+|"
    r"CycleRunMax|ResetData|SaveWeights|GetFileNameFmProject|DMem_\w+)"
)
USUAL_SCRIPT = re.compile(r"(?:if|else|network|phase_no|min_cycles\w*|return|[\W\d])*+")


class Programs:
    """The training of an emergent project, version 4 and later."""

    def __init__(self, conversion: Conversion) -> None:
        self.follow = conversion.dump.follow
        self.report = conversion.report
        self.top = conversion.dump.top
        self.all = list(self.top["programs"].leaves())
        check_count(len(self.all), "programs")
        # Others may hold copies of these variables; the training program's count.
        trainers = [each for each in self.all if _variable(each, "max_epoch")]
        trainers.sort(key=lambda each: (not self._calls(each), not each.name.endswith("Train")))
        self.train = trainers[0] if trainers else Node()
        self.tests: dict[Node, None] = {}
        self.called = self._reached(self.train)
        named = self._object(self.train, "network")
        self.network = named or next(self.top["networks"].leaves(), Node())
        statements = (each for program in self.called for each in _code(program))
        self.loop = next((each for each in statements if each.type.endswith("DataLoop")), Node())

    def role(self, layer: Node) -> str:
        return {"INPUT": "input", "TARGET": "target"}.get(layer.text("layer_type"), "hidden")

    def schedule(self) -> Schedule:
        tests = self._periodic_tests()
        self._report_programs(tests)
        schedule = Schedule(update=self.network.text("wt_update", "ON_LINE"))
        schedule.tests = [each for found in tests.values() for each in found]
        if self.train:
            schedule.epochs = int(_number(self.train, "max_epoch"))
        for program in self.all:
            if self.train in self._calls(program):
                runs = _number(program, "max_batch") or _number(program, "n_batches")
                schedule.runs = int(runs) or schedule.runs
        prefix = "group_" if "Grouped" in self.loop.type else ""
        schedule.order = self._order(prefix) or schedule.order
        if prefix and self._order("item_") != "SEQUENTIAL":
            self.report("Events keep their order within each group.")
        schedule.stop = self._stop()
        for key, path in (("max_cycles", "cycle_max"), ("min_cycles", "min_cycles")):
            if self.network.text(path):
                schedule.settling[key] = self.network.number(path)
        schedule.settling["settled"] = max(0, self.network.number("maxda_stopcrit", 0.005))
        for path in ("sse_unit_avg", "sse_sqrt", "cnt_err_tol"):
            if self.network.number(path) or self.network.number(f"stats.{path}"):
                self.report(f"{path} did not come in, so errors are counted without it.")
        if self.network.text("auto_load_wts", "NO_AUTO_LOAD") != "NO_AUTO_LOAD":
            self.report("The weights that it loaded on opening are not loaded.")
        return schedule

    def tables(self, layers: list[ImportedLayer]) -> Iterator[ImportedTable]:
        """The tables of patterns. The first is the one trained on, even if it has no rows."""
        everything = list(self.top["data"].leaves())
        trained = self._object(self.train, "input_data") or next(iter(everything), Node())
        writers = self._writers(layers)
        for node in (trained, *(each for each in everything if each is not trained)):
            held = {each.name for each in node["data"].items() if each.type != "String_Data"}
            if node is trained or held & {column for column, _, _ in writers}:
                yield self._patterns(node, writers)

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
                    if writer.text("noise.type", "NONE") != "NONE":
                        self.report("the noise on its patterns did not come in.", layer.name)
                    if not writer.number("use_layer_type", 1) or writer.number("na_by_range"):
                        self.report("its patterns are applied by its role alone.", layer.name)
        return found or [(name, layer, Node()) for name, layer in patterned.items()]

    def _order(self, prefix: str) -> str:
        variable = self.follow(self.loop, f"{prefix}order_var")
        if variable.text("int_val") in ("0", "1", "2"):
            return ORDERS[int(variable.text("int_val"))]
        return self.loop.text(f"{prefix}order")

    def _stop(self) -> tuple[str, float, int] | None:
        for statement in _code(self.train):
            if rule := STOP.fullmatch(condition := statement.text("cond.expr").strip()):
                limit = _number(self.train, rule[2], -1)
                if re.fullmatch(r"\d+\.?\d*", rule[2]):
                    limit = float(rule[2])
                repeats = max(1, int(_number(self.train, "n_under_thr")))
                return (rule[1], limit, repeats) if limit >= 0 else None
            if statement.type == "IfBreak":
                self.report(f"The stop rule '{condition:.100}' did not come in.")
        return None

    def _periodic_tests(self) -> dict[Node, list[ImportedTest]]:
        """The test programs that plainly run on their own table every so many epochs."""
        tests = {}
        for program in self.called:
            for statement in _code(program):
                if not (rule := PERIODIC.fullmatch(statement.text("cond.expr").strip())):
                    continue
                every = int(rule[1] if rule[1].isdecimal() else _number(program, rule[1]))
                for call in statement["true_code"].items():
                    test = self.follow(call, "target")
                    is_on = "OFF" not in call.flags("flags") and 1 <= every <= MOST_INTERVAL
                    given = [each.name for each in call["prog_args"].items()]
                    if is_on and test in self.tests and "input_data" not in given:
                        tests[test] = every
        return {test: list(self._measured(test, every)) for test, every in tests.items()}

    def _measured(self, test: Node, every: int) -> Iterator[ImportedTest]:
        """What its own monitors record of an epoch, unless it does more than test."""
        if any(map(_unusual, self._reached(test))):
            return
        table = self._object(test, "input_data").name
        for program in dict.fromkeys((test, *self._calls(test))):
            for item in program["objs"].descendants():
                if (statistic := item.text("variable")) in STATISTICS:
                    yield ImportedTest(item.name, statistic, table, every)

    def _report_programs(self, imported: dict[Node, list[ImportedTest]]) -> None:
        if not self.train:
            self.report("No training program was found, so the run's length is our default.")
        for program in self.called:
            if unusual := _unusual(program):
                self.report(
                    f"part of training, but not run: {', '.join(unusual)[:300]}.", program.name
                )
        for program in self.tests:
            if not imported.get(program):
                self.report("this test during training did not come in.", program.name)
        known = {*self.called, *(each for test in self.tests for each in self._reached(test))}
        for program in self.all:
            if program not in known and not _only_records(program) and _unusual(program):
                self.report("not run; parameters and tables are as last saved.", program.name)

    def _reached(self, start: Node) -> list[Node]:
        """A program and all that it calls, but for tests and record keeping."""
        reached, waiting = {}, [start]
        while waiting:
            program = waiting.pop()
            if program in reached or _only_records(program):
                continue
            if program is not start and any(map(_starts_testing, _code(program))):
                if start is self.train:
                    self.tests[program] = None
                continue
            reached[program] = True
            waiting += self._calls(program)[::-1]
        return list(reached)

    def _calls(self, program: Node) -> list[Node]:
        targets = (self.follow(each, "target") for each in _code(program))
        return [target for target in targets if target]

    def _object(self, program: Node, name: str) -> Node:
        return self.follow(_variable(program, name), "object_val")


def _variable(program: Node, name: str) -> Node:
    variables = program["args"].items() + program["vars"].items()
    return next((each for each in variables if each.name == name), Node())


def _number(program: Node, name: str, default: float = 0) -> float:
    variable = _variable(program, name)
    return variable.number(
        "real_val" if variable.text("var_type") == "T_Real" else "int_val", default
    )


def _code(owner: Node) -> Iterator[Node]:
    """The statements that are switched on, at any depth."""
    for key, block in owner.children.items():
        if str(key).endswith(("_code", "cases", "functions")):
            for statement in block.items():
                if "OFF" not in statement.flags("flags"):
                    yield statement
                    yield from _code(statement)


def _only_records(program: Node) -> bool:
    return "Monitor" in program.name or program.name.endswith(("SaveWeights", "Startup"))


def _starts_testing(statement: Node) -> bool:
    return statement.text("path") == "train_mode" and "TEST" in statement.text("expr.expr")


def _unusual(program: Node) -> list[str]:
    found = []
    for statement in _code(program):
        method, path = statement.text("method"), statement.text("path")
        if statement.type == "MethodCall":
            found += [] if USUAL_METHOD.fullmatch(method) else [method]
        elif statement.type == "MemberAssign":
            found += [] if path in ("train_mode", "batch") else [f"setting {path}"]
        elif statement.type in ("UserScript", "CssExpr"):
            script = statement.text("script.expr") or statement.text("expr.expr")
            found += [] if USUAL_SCRIPT.fullmatch(script) else ["a script"]
        elif not USUAL_STATEMENT.fullmatch(statement.type):
            found.append(statement.type)
    return list(dict.fromkeys(found))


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
