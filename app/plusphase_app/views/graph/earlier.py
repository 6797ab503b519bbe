"""The runs that stay faintly in the graph, named by what sets each apart."""

import json
from collections.abc import Mapping, Sequence

from PySide6.QtGui import QColor

from plusphase.simulation.log import Log
from plusphase_app.plotting.colors import option_series
from plusphase_app.session.snapshot import Snapshot, setting_text
from plusphase_app.theme import Theme
from plusphase_app.views.graph.figure import FaintRun


def labelled_runs(snapshot: Snapshot, theme: Theme) -> list[FaintRun]:
    """The earlier runs and, last, the present one. One that diverged would flatten the others."""
    kept = [(e.project, e.run.epoch_log) for e in snapshot.earlier if not e.run.diverged]
    runs = [*kept, (snapshot.project, snapshot.epoch_log)]
    project = snapshot.project
    names = project.control_names
    origins = [_trained_by(log) for _, log in runs]
    settings = [json.loads(str(made["settings"])) for made in origins]
    paths = dict.fromkeys(path for each in settings for path in each)
    varied = [p for p in paths if any(each.get(p) != settings[0].get(p) for each in settings)]
    labelled = []
    for (made_by, log), made, own in zip(runs, origins, settings, strict=True):
        words = list[str]()
        color: QColor | None = None
        for path in varied:
            default = made_by.parameters[path].value if path in made_by.parameters else "default"
            value = setting_text(own.get(path, default))
            if path in project.choices:
                look = option_series(project.parameter(path).options, theme).get(value)
                color = color or (look.color if look else None)
                words.append(value)
            else:
                words.append(f"{names.get(path, path.rpartition('.')[2])} = {value}")
        words += _history(made, origins)
        seed = f"seed {log.provenance['seed']}" * bool(kept)
        labelled.append(FaintRun(log, ", ".join(words) or seed, color))
    present = labelled[-1]
    for run in labelled[:-1]:
        if run.label == present.label:
            run.label += ", earlier"
    return labelled


def _trained_by(log: Log) -> Mapping[str, object]:
    """The provenance of its last epoch. What was changed after that did not make the curve."""
    origins = (log.origins[place] for place in reversed(range(len(log.origins))))
    return next((made for row, made in origins if row < log.rows), log.provenance)


def _history(made: Mapping[str, object], among: Sequence[Mapping[str, object]]) -> list[str]:
    """That it began from a file, or was changed on the way, unless all were alike in that."""
    changed = "lesioned" if "lesion" in str(made["changes"]) else "changed"
    return [
        text
        for key, text in {"weights": f"from {made['weights']}", "changes": changed}.items()
        if made[key] and any(other[key] != made[key] for other in among)
    ]
