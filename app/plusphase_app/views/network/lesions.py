"""The menu that lesions parts of the network and restores them."""

from functools import partial

from PySide6.QtWidgets import QMenu

from plusphase_app.session.session import Session
from plusphase_app.views.network.unit_values import unit_name
from plusphase_app.widgets.labels import menu_text

PERCENTS = (10, 25, 50, 75, 100)


def lesion_unit(session: Session, layer: str, unit: int) -> None:
    text = f"Lesion {unit_name(session.snapshot.layout, layer, unit)}"
    session.change(text, lambda sim: sim.lesion_units(layer, [unit]))


def lesion_share(session: Session, part: str, percent: float) -> None:
    session.change(f"Lesion {percent:g}% of {part}", lambda sim: sim.lesion(part, percent / 100))


def fill_lesion_menu(menu: QMenu, session: Session, unit: tuple[str, int] | None) -> None:
    snapshot = session.snapshot
    if unit is not None:
        text = menu_text(f"Lesion {unit_name(snapshot.layout, *unit)}")
        menu.addAction(text, lambda: lesion_unit(session, *unit))
    for title, parts in (
        ("Lesion a layer's units", snapshot.layout.layers),
        ("Cut a projection's connections", snapshot.layout.projections),
    ):
        kinds = menu.addMenu(title)
        kinds.setEnabled(bool(parts))
        for part in parts:
            shares = kinds.addMenu(menu_text(part))
            for percent in PERCENTS:
                shares.addAction(f"{percent}%", partial(lesion_share, session, part, percent))
    restore = menu.addAction(
        "Restore all", lambda: session.change("Restore", lambda sim: sim.restore())
    )
    restore.setEnabled(snapshot.weights.lesioned)
