"""Importing a PDP++ or emergent project, with a report of what could not be imported."""

import html
import re

from plusphase.errors import PlusphaseError
from plusphase.files.disk import unpacked
from plusphase.files.names import fresh_name
from plusphase.files.ta_dump import Dump, Node, is_dump
from plusphase.files.weights.weight_set import WeightSet
from plusphase.files.weights.weights_file import write_weights
from plusphase.formats.emergent import known
from plusphase.formats.emergent.algorithms import algorithm_tables
from plusphase.formats.emergent.backprop import merge_softmax
from plusphase.formats.emergent.conversion import MOST_PLACES_NAMED, STATISTICS, Conversion
from plusphase.formats.emergent.environments import Environments
from plusphase.formats.emergent.processes import Processes
from plusphase.formats.emergent.programs import Programs
from plusphase.formats.emergent.projections import read_projections
from plusphase.formats.emergent.structure import (
    layer_tables,
    read_layers,
    saved_weights,
)
from plusphase.project.nested import Tables
from plusphase.project.project import Project

CONTROLS = {"leabra": ("lrate", "hebb"), "backprop": ("lrate", "momentum"), "none": ()}
"""Where they are not just lrate."""

PLACEHOLDER = "Enter Title Here"
HIDDEN = re.compile(r"<(head|script|style)\b[^<>]{0,200}>[^<]{0,100000}+", re.IGNORECASE)
LINK = re.compile(r"\[\[([^\[\]\n]{1,300})\]\]")
HEADING = re.compile(r"^(={1,6})([^=\n]{1,300})=+[ \t]*$", re.MULTILINE)
TAG = re.compile(r"</?([a-zA-Z]\w{0,20})[^<>]{0,500}>")
MARKS = {"code": "`", "tt": "`", "b": "**", "strong": "**", "i": "*", "em": "*"}
MARKS |= dict.fromkeys(("p", "br", "li", "tr", "h1", "h2", "h3"), "\n\n") | {"hr": "\n\n---\n\n"}


def import_project(content: bytes, name: str) -> Project:
    """The project has no path, so that saving cannot replace the original."""
    content = unpacked(content, name)
    title = fresh_name(name.removesuffix(".gz").removesuffix(".proj"), (), "imported")
    try:
        if not is_dump(content):
            raise PlusphaseError("this is not a PDP++ or emergent project.")
        conversion = Conversion(Dump(content))
        header = {"format": 1, "summary": f"Converted from {name}."}
        return Project(title, header | _converted(conversion), conversion.files)
    except PlusphaseError as error:
        raise PlusphaseError(f"{name}: {str(error).removeprefix(f'{title}: ')}") from None
    except RecursionError:
        raise PlusphaseError(f"{name}: its objects nest too deeply.") from None


def _converted(conversion: Conversion) -> Tables:
    top, files, report = conversion.dump.top, conversion.files, conversion.report
    if not top.type.endswith("Project"):
        raise PlusphaseError(f"this holds a {top.type:.40}, not a project.")
    training = Processes(conversion) if conversion.dump.version == 1 else Programs(conversion)
    conversion.network = training.network
    for other in top["networks"].leaves():
        if other is not training.network:
            report("only the network that is trained came in, and not this one.", other.name)
    conversion.layers = read_layers(conversion, training.role)
    conversion.schedule = training.schedule()
    environments = Environments(conversion, training.tables(conversion.layers))
    merge_softmax(conversion)
    conversion.projections = read_projections(conversion)
    algorithm = algorithm_tables(conversion)
    environments.report()
    rule = algorithm["algorithm"]
    tables = {
        "layers": layer_tables(conversion),
        "projections": {each.name: each.table for each in conversion.projections},
        "environments": environments.tables,
        **_training(conversion, environments, rule),
        **algorithm,
        "controls": {key: f"{rule}.{key}" for key in CONTROLS.get(rule, ("lrate",))}
        | {"epochs": "training.epochs"},
    }
    if (weights := saved_weights(conversion)) and _usable(conversion, weights, algorithm):
        tables["training"]["weights"] = "saved.wts.gz"
        files["saved.wts.gz"] = write_weights(weights, "saved.wts.gz")
    if notes := _lesson(top):
        tables["lesson"] = "lesson.md"
        files["lesson.md"] = notes.encode() + b"\n"
    _audit(conversion, rule)
    notices = sorted(conversion.notices(), key=lambda each: not each.startswith("The training pat"))
    if conversion.lacking:
        tables["algorithm"] = "none"
        notices.insert(0, _without_algorithm(list(conversion.lacking), rule))
    return {"notices": notices} | tables


def _audit(conversion: Conversion, algorithm: str) -> None:
    """Report what no step has read of the objects that are not specs."""
    network, schedule = conversion.network, conversion.schedule
    of_network = known.CT_NETWORK if algorithm == "ctleabra" else known.NETWORK
    objects = [(network, network.name or "The network", of_network)]
    for layer in conversion.layers:
        objects += [(node, layer.name, known.LAYER) for node in (layer.node, layer.output) if node]
    objects += [(each.node, each.name, known.PROJECTION) for each in conversion.projections]
    objects += [(e, e.name, known.PROCESS) for e in schedule.runners if e is not network]
    for node, place, harmless in objects:
        conversion.audit(conversion.settings(node), place, harmless)


def _without_algorithm(lacking: list[str], nearest: str) -> str:
    more = len(lacking) - MOST_PLACES_NAMED
    parts = ", ".join(lacking[:MOST_PLACES_NAMED]) + (f" and {more} more" if more > 0 else "")
    advice = f' The nearest is "{nearest}", which has the parameters that did come in.'
    return (
        f"The algorithm did not come in, as plusphase lacks {parts}. You can look at the project, "
        "but it does not run until you choose an algorithm in Build, which makes it a different "
        f"model.{advice * (nearest != 'none')}"
    )


def _usable(conversion: Conversion, weights: WeightSet, algorithm: Tables) -> bool:
    rule = algorithm["algorithm"]
    values = [each.values for layer in weights.layers for each in layer.incoming]
    usable = True
    if rule in ("leabra", "ctleabra", "xcal"):
        usable = all(each.min() >= 0 and each.max() <= 1 for each in values)
    elif rule == "backprop" and not algorithm[rule].get("through_time"):
        usable = not any(each.table.get("feedback") for each in conversion.projections)
    if any(each.table.get("pattern") == "random" for each in conversion.projections):
        usable = False
    conversion.report(
        "Every run starts from the weights that were saved in the project. "
        'For random ones, set training.weights to "auto".'
        if usable
        else "The saved weights did not come in, as they do not suit the network here."
    )
    return usable


def _training(conversion: Conversion, environments: Environments, algorithm: str) -> Tables:
    schedule, layers = conversion.schedule, conversion.layers
    training: Tables = {} if schedule.epochs is None else {"epochs": schedule.epochs}
    training |= {"runs": schedule.runs} if schedule.runs else {}
    targets = [
        conversion.spec(each.output or each.node, "unit_spec")
        for each in layers
        if each.role == "target"
    ]
    training |= {"lrate_schedule": schedule.lrate_factors} if schedule.lrate_factors else {}
    if algorithm in ("competitive", "kohonen"):
        distance = {"kind": "measure", "measure": "distance", "total": "mean"}
        return {"training": training} | (
            {} if conversion.lacking else {"statistics": {"distance": distance}}
        )
    if not targets or environments.unscored:
        return {"training": training}
    tolerances = {spec.number("sse_tol", schedule.tolerance or 0) for spec in targets}
    if len(tolerances) > 1:
        conversion.report("The targets' error tolerances differed; all use the smallest.")
    tolerance = min(tolerances)
    # Without a tolerance every event counts as an error, which tells nothing.
    shown = ["cnt_err", "sum_sse"] if tolerance else ["sum_sse"]
    if schedule.stop and schedule.stop[0] in STATISTICS:
        criterion, at_most, repeats = schedule.stop
        training |= {"criterion": criterion, "at_most": at_most, "stop_after": repeats}
        shown.insert(0, criterion)
    elif schedule.stop:
        conversion.report(f"The stop rule on {schedule.stop[0]} did not come in.")
    elif tolerance:
        training["criterion"] = "cnt_err"
    statistics = {
        name: STATISTICS[name] | {"tolerance": tolerance} | environments.scored for name in shown
    }
    for test in schedule.tests:
        if test.table not in environments.complete:
            conversion.report("this test's table did not come in, so nor did it.", test.name)
            continue
        name = f"test_{test.name}" if test.name in STATISTICS else test.name
        statistics[fresh_name(name, statistics, "test")] = STATISTICS[test.statistic] | {
            "tolerance": tolerance,
            "environment": environments.complete[test.table],
            "every": test.every,
        }
    return {"statistics": statistics, "training": training}


def _lesson(project: Node) -> str:
    """A project's notes, from emergent's mixture of HTML and wiki markup to Markdown."""
    parts = [project.text("desc"), *(doc.text("text") for doc in project["docs"].leaves())]
    texts = [_markdown(part) for part in parts]
    return "\n\n".join(text for text in texts if text.strip("# \n") not in ("", PLACEHOLDER))


def _markdown(text: str) -> str:
    text = LINK.sub(_link_text, HIDDEN.sub("", text))
    text = re.sub(r"(?m)^#+ ?", "1. ", text)
    text = re.sub(r"(?m)^(\*{1,6}) ", lambda match: "  " * (len(match[1]) - 1) + "- ", text)
    text = HEADING.sub(lambda match: f"\n{'#' * len(match[1])} {match[2].strip()}\n", text)
    text = TAG.sub(lambda match: MARKS.get(match[1].casefold(), ""), text)
    text = html.unescape(text).replace("'''", "**").replace("''", "*")
    # What is left must stay text: no tag, link or picture of the author's.
    text = re.sub(r"<(?=[A-Za-z/!?])", "&lt;", text).replace("](", "] (").replace("]:", "] :")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in text.split("\n"))).strip()


def _link_text(link: re.Match[str]) -> str:
    target, _, label = link[1].partition("|")
    return label or (target.rpartition(".")[2] if target.startswith(".") else target)
