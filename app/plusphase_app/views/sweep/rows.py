"""A row of the sweep form: which setting to vary, and over what values."""

import math
from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit

from plusphase.project.listing import Parameter
from plusphase.project.project import Project
from plusphase_app.widgets.button_bar import Bar
from plusphase_app.widgets.labels import tip

HELP = "Values, with commas between them. With decimal commas, use semicolons."


class SettingRow(Bar):
    def __init__(self, entered: Callable[[], object]) -> None:
        super().__init__()
        self._project: Project | None = None
        self.names = self.chooser("The setting to vary", self._suggest)
        self.values = self.add(QLineEdit(), 1)
        self.values.setToolTip(tip(HELP))
        self.values.setAccessibleName("Values")
        self.values.returnPressed.connect(entered)

    def offer(self, project: Project, wanted: str, values: str = "") -> None:
        """List the project's settings. `wanted` and `values` count only if none is chosen yet."""
        self._project, before = project, self.names.chosen
        names = dict.fromkeys([*variable_settings(project), *filter(None, [wanted])])
        if self.names.offer(names, wanted) != before:
            self._suggest()
            if values and self.names.chosen == wanted:
                self.values.setText(values)
        self.values.setCursorPosition(0)

    def _suggest(self) -> None:
        assert self._project is not None
        self.values.setText(suggested(self._project.parameter(self.names.chosen)))
        self.values.setCursorPosition(0)


def variable_settings(project: Project) -> list[str]:
    """The main controls, the sizes that are free to change, the algorithm's own, the epochs."""
    shown, spec = {each.path for each in project.controls.values()}, project.spec
    own = [
        path.removeprefix(f"{spec.algorithm}.") if path.count(".") == 1 else path
        for path, each in project.parameters.items()
        if path.startswith(f"{spec.algorithm}.") and path not in shown
        if each.type in (int, float, bool) or each.options
    ]
    copied = {layer.copies for layer in spec.layers.values()}
    sizes = [
        f"layers.{name}.size"
        for name, layer in spec.layers.items()
        if layer.role == "hidden" and not (layer.units or layer.bias or name in copied)
    ]
    return [*project.controls, *sizes, *own, "training.epochs"]


def suggested(parameter: Parameter) -> str:
    """A first list of values: every option, or a few around the present one."""
    if parameter.options or parameter.type is bool:
        return ", ".join(parameter.options or ("false", "true"))
    value = parameter.value
    if isinstance(value, tuple) and all(isinstance(side, int) for side in value):
        value = math.prod(value)
    if not isinstance(value, int | float):
        return ""
    values = [value * share for share in (0.25, 0.5, 1, 2, 4)]
    if not value:
        values = [0, 1, 2, 4] if parameter.type is int else [0, 0.01, 0.05, 0.2]
    low = 1 if parameter.type not in (int, float) else parameter.low
    rounded = {float(f"{v:.4g}") if parameter.type is float else round(v) for v in values}
    allowed = [
        each
        for each in sorted(rounded)
        if (low is None or each >= low) and (parameter.high is None or each <= parameter.high)
    ]
    return ", ".join(f"{each:.12g}" for each in allowed)
