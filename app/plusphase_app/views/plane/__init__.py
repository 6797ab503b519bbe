"""A two-input network's points and decision regions."""

from plusphase_app.views.plane.view import PlaneView

__all__ = ["PlaneView"]
