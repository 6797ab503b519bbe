"""The lesson's claims."""

import numpy as np
import pytest

from tests.support.seeds import BLOCKS, by_cycle, ends


@pytest.mark.parametrize("seeds", BLOCKS)
@pytest.mark.parametrize(
    ("settings", "least", "most"),
    [
        ({}, 0.1, 0.2),
        ({"inhib_g_i": 0.6}, 0.08, 0.13),
        ({"inhib_g_i": 1}, 0.21, 0.26),
        ({"spread": "WIDE"}, 0.29, 0.38),
        ({"hidden_g_i": 0.35}, 0.17, 0.22),
        ({"circuit": "TWO_WAY"}, 0.06, 0.15),
        ({"circuit": "TWO_WAY", "hidden_g_i": 0.35}, 0.9, 1),
        ({"circuit": "FFFB"}, 0.08, 0.1),
        ({"circuit": "FFFB", "spread": "WIDE"}, 0.14, 0.17),
        ({"circuit": "FFFB", "inputs_on": "THIRTY"}, 0.09, 0.105),
    ],
)
def test_where_hidden_activity_settles(seeds, settings, least, most):
    hidden = ends("inhib", "hidden", seeds, **settings)
    assert least < hidden.min() <= hidden.max() < most


@pytest.mark.parametrize("seeds", BLOCKS)
def test_fast_units_go_on_oscillating(seeds):
    def swings(**settings):
        return [np.ptp(by_cycle("inhib", "Hidden", seed=s, **settings)[-50:]) for s in seeds]

    assert max(swings()) < 0.02
    assert np.median(swings(hidden_tau=5, inhib_tau=2.5)) > 0.06
