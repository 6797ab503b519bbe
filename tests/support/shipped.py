"""Parameters for a test that goes through every shipped project, yet must stay quick."""

import pytest

from plusphase.project.shipped import shipped

ONE_OF_A_KIND = ("genrec", "elman", "perceptron", "kohonen", "autoassociator", "rl_cond")
"""Small projects with different algorithms."""


def every_project(*quick, more=()):
    """Their names, each with `more` arguments. All but those given are marked slow."""
    slow = [pytest.mark.slow]
    return [pytest.param(name, *more, marks=slow * (name not in quick)) for name in shipped()]
