"""Parameters for a test that goes through every shipped project, yet must stay quick."""

import pytest

from plusphase.project.shipped import shipped


def every_project(*quick):
    """Their names. All but those given are marked slow."""
    return [
        pytest.param(name, marks=[pytest.mark.slow] * (name not in quick)) for name in shipped()
    ]
