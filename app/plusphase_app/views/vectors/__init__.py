"""One unit's input and weights: as vectors, as a sum, and through its output function."""

from plusphase_app.views.vectors.view import VectorsView

__all__ = ["VectorsView"]
