"""A view as a picture, with a caption that says how it was made."""

from plusphase_app.painting.picture_files import Drawing
from plusphase_app.views.base import View


def caption_of(view: View) -> str:
    from plusphase.simulation.provenance import caption

    names = view.session.project.control_names
    return caption(view.provenance(), names)


def drawing_of(view: View, captioned: bool = True) -> Drawing:
    words = caption_of(view) if captioned else ""
    return Drawing(view.paint_picture, view.picture_size(), view.theme, view.provenance(), words)
