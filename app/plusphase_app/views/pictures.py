"""A view as a picture, with the seed and settings that made it."""

from plusphase_app.picture_files import Drawing
from plusphase_app.views.base import View


def provenance_of(view: View) -> dict[str, object]:
    from plusphase.simulation.provenance import provenance

    return provenance(view.session.project, view.session.snapshot.seed)


def drawing_of(view: View) -> Drawing:
    return Drawing(view.paint_picture, view.size(), view.theme, provenance_of(view))
