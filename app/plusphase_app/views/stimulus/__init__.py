"""A spot or bar of light that the user moves over a unit's receptive field."""

from plusphase_app.views.stimulus.view import StimulusView

__all__ = ["StimulusView"]
