"""Adding, renaming and removing projections."""

from collections.abc import Iterable

from plusphase.editing import renaming
from plusphase.editing.checks import checked_project
from plusphase.editing.draft import Draft
from plusphase.errors import PlusphaseError, choose
from plusphase.files.names import fresh_name
from plusphase.network.layout import Layout
from plusphase.project.params import fields_by_key
from plusphase.project.plugins import PATTERNS
from plusphase.project.project import Project
from plusphase.project.spec import Spec

RECEIVING_ROLES = ("hidden", "target")


def usual_name(sender: str, receiver: str, taken: Iterable[str]) -> str:
    return fresh_name(f"{sender}_to_{receiver}", taken, "projection")


def add_projection(project: Project, sender: str, receiver: str) -> Project:
    """A full projection, marked as feedback if it closes a loop."""
    spec, draft = project.spec, Draft(project)
    sender, receiver = (choose("layer", end, spec.layers) for end in (sender, receiver))
    if existing := Layout(spec.layers, spec.projections).between(sender, receiver):
        raise PlusphaseError(f"{existing} already runs from {sender} to {receiver}.")
    role, listens = spec.layers[receiver].role, spec.layers[receiver].clamp in ("soft", "none")
    if sender != receiver and role not in RECEIVING_ROLES and not listens:
        raise PlusphaseError(
            f"{receiver} is set from outside, as every {role} layer is, so it hears no other "
            "layer. Connect from the sender to the receiver."
        )
    if spec.layers[sender].role == "display":
        raise PlusphaseError(f"{sender} only displays a pattern, and sends nothing.")
    table: dict[str, object] = {"from": sender, "to": receiver}
    if sender in _downstream(spec, receiver):
        table["feedback"] = True
    name = usual_name(sender, receiver, [*spec.projections, *spec.layers])
    draft.put(f"projections.{name}", table)
    # A student may draw the way back first. It is the one that leaves the target.
    back = Layout(spec.layers, spec.projections).between(receiver, sender)
    leaves_target = (spec.layers[sender].role, spec.layers[receiver].role) == RECEIVING_ROLES
    if back and leaves_target and sender not in _downstream(spec, receiver, without=back):
        draft.put(f"projections.{name}.feedback", None)
        draft.put(f"projections.{back}.feedback", True)
    return checked_project(draft)


def set_pattern(project: Project, name: str, pattern: str) -> Project:
    """Choose the wiring pattern. A window starts at up to 3 by 3, and a list with one pair."""
    name = choose("projection", name, project.spec.projections)
    old, draft = project.spec.projections[name], Draft(project)
    keys = fields_by_key(PATTERNS[pattern := PATTERNS.spelling(pattern)])
    for key in fields_by_key(type(old)).keys() - keys.keys():
        draft.put(f"projections.{name}.{key}", None)
    draft.put(f"projections.{name}.pattern", pattern)
    sender = project.spec.layers[old.sender]
    usual = {
        "size": [min(side, 3) for side in sender.size],
        "pairs": [[0, min(int(old.within_layer), sender.count - 1)]],
    }
    for key in usual.keys() & keys.keys() - fields_by_key(type(old)).keys():
        draft.put(f"projections.{name}.{key}", usual[key])
    return checked_project(draft)


def rename_projection(project: Project, old: str, new: str) -> Project:
    spec, draft = project.spec, Draft(project)
    old = choose("projection", old, spec.projections)
    taken = [each for each in (*spec.layers, *spec.projections) if each != old]
    renaming.rename(draft, "projections", old, renaming.checked_name(new, taken, "projection"))
    return checked_project(draft)


def remove_projection(project: Project, name: str) -> Project:
    draft = Draft(project)
    renaming.remove(draft, "projections", choose("projection", name, project.spec.projections))
    return checked_project(draft)


def _downstream(spec: Spec, layer: str, without: str = "") -> list[str]:
    """The layer and all that it feeds, feedback aside."""
    forward = [p for name, p in spec.projections.items() if not p.feedback and name != without]
    reached = [layer]
    for each in reached:
        reached += [p.receiver for p in forward if p.sender == each and p.receiver not in reached]
    return reached
