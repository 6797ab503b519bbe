"""Write parameters.md from the parameters' declarations: `python docs/make_reference.py`."""

import inspect
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from plusphase.project.experiments import Experiment, Lesion, StageTable
from plusphase.project.listing import describe
from plusphase.project.params import AUTOMATIC, Params, fields_by_key
from plusphase.project.plugins import (
    ALGORITHMS,
    ENVIRONMENTS,
    PATTERNS,
    STATISTICS,
    Environment,
    Statistic,
)
from plusphase.project.spec import Choice, Cover, Spec, TrainedWeights, Training
from plusphase.project.structure import Layer, Projection
from plusphase_app.views.registry import VIEWS, about

PAGE = Path(__file__).with_name("parameters.md")
INTRODUCTION = """# Parameter reference

Made by `python docs/make_reference.py` from the declarations in the code. A change to a key
marked † takes a new network; the others apply at once. [Project files](project-files.md) explains
how the tables fit together.
"""


def inner_tables(annotation: Any) -> Iterator[type[Params]]:
    if isinstance(annotation, type) and issubclass(annotation, Params):
        yield annotation
    for part in get_args(annotation):
        yield from inner_tables(part)


def rows(table: type[Params], base: type[Params], prefix: str = "") -> Iterator[str]:
    for key, (name, field) in fields_by_key(table).items():
        if name in base.model_fields or key == "algorithms":
            continue
        each = describe(prefix + key, field, None)
        if field.is_required():
            default = "required"
        elif each.default is None:
            default = AUTOMATIC
        else:
            shown = {} if isinstance(each.default, Params) else each.default
            default = f"`{json.dumps(shown, ensure_ascii=False)}`"
        allowed = ", ".join(each.options)
        if each.low is not None:
            allowed = f"{each.low:,} " + ("or more" if each.high is None else f"to {each.high:,}")
        meaning = each.help.replace("|", "\\|")
        yield f"| `{each.path}`{' †' * each.rebuilds} | {default} | {allowed} | {meaning} |"
        for inner in inner_tables(field.annotation):
            if table not in (Spec, Experiment) and not issubclass(table, inner):
                yield from rows(inner, Params, f"{each.path}.NAME.")


def section(title: str, table: type[Params], base: type[Params] = Params, doc: Any = None) -> str:
    lines = [f"### {title}", "", inspect.cleandoc(doc or table.__doc__ or "").split("\n\n")[0]]
    if found := list(rows(table, base)):
        lines += ["", "| key | default | values | meaning |", "|---|---|---|---|", *found]
    for what in ("layer", "projection"):
        if own := getattr(table, f"per_{what}", None):
            keys = ", ".join(f"`{key}`" for key in fields_by_key(own))
            lines += ["", f"Each {what} may have its own {keys}."]
    return "\n".join(lines) + "\n"


def page() -> str:
    own: dict[str, type[Params]] = {
        "The top level": Spec,
        "`[layers.NAME]`": Layer,
        "`[projections.NAME]`": Projection,
        "`[training]`": Training,
        "`[stages.NAME]`": StageTable,
        "`[lesions.NAME]`": Lesion,
        "`[experiments.NAME]`": Experiment,
        "`[choices.NAME]`": Choice,
        "`[cover]`": Cover,
        "`[weights.NAME]`": TrainedWeights,
    }
    parts = [INTRODUCTION, "## The project\n", *(section(*each) for each in own.items())]
    parts += ["## Wiring patterns\n"]
    patterns = [name for name in PATTERNS.names() if name != "full"]
    parts += [section(f'`pattern = "{n}"`', PATTERNS[n], Projection) for n in patterns]
    parts += ["## Algorithms\n", *(section(f"`[{n}]`", ALGORITHMS[n]) for n in ALGORITHMS.names())]
    for title, base, registry in (
        ("Environments", Environment, ENVIRONMENTS),
        ("Statistics", Statistic, STATISTICS),
    ):
        parts += [f"## {title}\n", section("Every kind", base)]
        parts += [section(f'`kind = "{n}"`', registry[n], base) for n in registry.names()]
    parts += ["## Views\n"]
    parts += [section(f'`kind = "{n}"`', VIEWS[n].Options, doc=about(n)) for n in VIEWS.names()]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
