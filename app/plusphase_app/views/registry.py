"""The kinds of view, each imported when first shown."""

import inspect

from plusphase.registry import Registry
from plusphase_app.views.base import View

_BUILT_IN = {
    "network": "views.network.view:NetworkView",
    "weights": "views.weights.view:WeightsView",
    "graph": "views.graph.view:GraphView",
    "events": "views.tables.events:EventsView",
    "predictions": "views.tables.predictions:PredictionsView",
    "logs": "views.tables.logs:LogView",
    "runs": "views.graph.runs:RunsView",
    "ticks": "views.graph.ticks:TicksView",
    "trace": "views.graph.trace:TraceView",
    "automaton": "views.grammar.automaton:AutomatonView",
    "strings": "views.grammar.strings:StringsView",
    "fragments": "views.grammar.fragments:FragmentsView",
    "grid_world": "views.grid_world:GridWorldView",
    "diagram": "views.diagram.view:DiagramView",
    "cluster": "views.cluster.view:ClusterView",
    "sweep": "views.sweep.view:SweepView",
    "experiment": "views.experiment.view:ExperimentView",
    "vectors": "views.vectors.view:VectorsView",
    "stimulus": "views.stimulus.view:StimulusView",
    "plane": "views.plane.view:PlaneView",
    "error_surface": "views.analysis.error_surface:ErrorSurfaceView",
    "pad": "views.pad:PadView",
    "pictures": "views.pictures:PicturesView",
    "fields": "views.analysis.fields:FieldsView",
    "confusion": "views.analysis.confusion:ConfusionView",
    "damage": "views.analysis.damage:DamageView",
    "map": "views.map.view:MapView",
    "cues": "views.recall.cues:CuesView",
    "sketch": "views.recall.sketch:SketchView",
    "settling": "views.recall.settling:SettlingView",
    "trajectory": "views.analysis.trajectory:TrajectoryView",
    "steps": "views.analysis.steps:StepsView",
    "say": "views.words.say:SayView",
    "phrases": "views.words.phrases:PhrasesView",
    "senders": "views.weights.senders:SendersView",
    "quiz": "views.tables.quiz:QuizView",
    "editor": "editor.view:EditorView",
    "lesson": "lesson.view:LessonView",
}

VIEWS: Registry[View] = Registry(
    "view", {kind: f"plusphase_app.{home}" for kind, home in _BUILT_IN.items()}
)

STANDARD = {
    "network": ("Network", "left"),
    "graph": ("Graph", "right"),
    "weights": ("Weights", "right"),
    "events": ("Events", "right"),
    "trace": ("Trace", "below"),
    "runs": ("Runs", "below"),
    "logs": ("Logs", "right"),
    "cluster": ("Cluster", "left"),
    "sweep": ("Sweep", "left"),
    "editor": ("Build", "left"),
}
"""The title and place of the views that every project has, whether it declares them or not."""


def about(kind: str) -> str:
    """What a kind of view shows and needs, for users: its class's docstring, or its module's."""
    view = VIEWS[kind]
    return " ".join((view.__doc__ or inspect.getdoc(inspect.getmodule(view)) or "").split())
