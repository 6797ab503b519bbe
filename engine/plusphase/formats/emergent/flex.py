"""The LeabraFlex template, which keeps in its programs' variables what others keep in specs."""

from collections.abc import Callable

from plusphase.files.ta_dump import Node
from plusphase.formats.emergent.conversion import Conversion, Schedule
from plusphase.formats.emergent.specs import plain, rounded
from plusphase.formats.emergent.statements import code, number_of, variable

PARAMETER_SETS = ("run_params", "net_config", "learn_params")
SWITCHES = (
    *("load_weights", "test_run", "layer_group_lesion_list", "layer_lesion_list"),
    *("prjn_lesion_list", "prjn_unlesion_list"),
)
"""The variables with which it changes the network before training."""
MOST_RATE_STEPS = 100


def configured(conversion: Conversion, train: Node) -> dict[str, Node]:
    """The variables that early releases set from one row of a table."""
    table = conversion.dump.follow(variable(train, "Config"), "object_val")
    columns = {each.name: each["ar"].cells() for each in table["data"].items()}
    chosen = variable(train, "config_id").text("string_val")
    if chosen not in columns.get("config_id", ()):
        return {}
    row, found = columns["config_id"].index(chosen), dict[str, Node]()
    for name, cells in columns.items():
        if cell := plain("".join(cells[row : row + 1])):
            found[name] = Node()
            found[name].values["int_val" if cell.lstrip("-").isdecimal() else "string_val"] = cell
    return found


def read_flex(
    conversion: Conversion, schedule: Schedule, called: list[Node], find: Callable[[str], Node]
) -> None:
    """`called` are the programs of training, and `find` gives their variables."""
    names = {each.name for each in called}
    statements = [each for program in called for each in code(program)]
    if "ChooseNextEvent" in names:
        given = (a for e in statements for a in e["prog_args"].items() if a.name == "permuted")
        shuffles = next(given, Node()).text("expr.expr", "true").strip() != "false"
        schedule.order = "PERMUTED" if shuffles else "SEQUENTIAL"
    elif "ChooseRandomEvent" in names:
        schedule.order = "RANDOM"
    schedule.draws = max(int(number_of(find("trials_per_epoch"))), 0)
    for name in SWITCHES:
        if find(name).text("string_val") or number_of(find(name)):
            conversion.report(f"{name} is not applied; the network is as last saved.")
    for name in PARAMETER_SETS:
        _check_parameter_set(conversion, find(name))
    if any(each.text("method").endswith("::LogLrateSched") for each in statements):
        epochs = max(int(number_of(find("lrs_step_epochs"))), 1)
        steps, bump = (
            min(int(number_of(find(key), default)), MOST_RATE_STEPS)
            for key, default in (("lrs_n_steps", 7), ("lrs_bump_step", -1))
        )
        conversion.lrate_override = [
            [place * epochs, rounded((1, 0.5, 0.2)[rank % 3] / 10 ** (rank // 3))]
            for place, rank in enumerate([*range(bump), *range(steps)])
        ]


def _check_parameter_set(conversion: Conversion, chosen: Node) -> None:
    """A set that training would activate matters if it differs from what was saved."""
    top, follow = conversion.dump.top, conversion.dump.follow
    sets = (*top["active_params"].leaves(), *top["param_sets"].leaves())
    named = (each for each in sets if each.name == chosen.text("string_val"))
    parameters = follow(chosen, "object_val") or next(named, Node())
    for member in parameters["mbrs"].leaves():
        saved = member.text("data.saved_value") or member.text("param_set_value.saved_value")
        present = follow(member, "base").text(member.text("mbr").rpartition("::")[2])
        if plain(saved) != plain(present):
            label = member.text("label")
            conversion.report(f"its {label:.60} = {saved:.40} is not applied.", parameters.name)
