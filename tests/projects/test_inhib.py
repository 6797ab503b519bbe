"""The lesson's claims."""

import numpy as np
import pytest

from tests.support.seeds import also_quickly, by_cycle, ends, mean_and_sd, shown

TEXTBOOK = {
    "": "10 to 20",
    "circuit=TWO_WAY": "under control",
    "circuit=TWO_WAY hidden_g_i=0.35": "it runs away",
    "circuit=FFFB": "10 to 15; 8.9 (Go)",
    "circuit=FFFB spread=WIDE": "nearly 20; 15.2 (Go)",
}


@also_quickly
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
def test_where_hidden_activity_settles(seeds, settings, least, most, result):
    hidden = ends("inhib", "hidden", seeds, **settings)
    assert least < hidden.min() <= hidden.max() < most
    if (case := " ".join(f"{key}={value}" for key, value in settings.items())) in TEXTBOOK:
        claim = f"Hidden activity, %, with `{case}`" if case else "Hidden activity, %"
        result("inhib", claim, ours=mean_and_sd(100 * hidden, 1), source=TEXTBOOK[case])


@also_quickly
def test_fast_units_go_on_oscillating(seeds, result):
    def swings(**settings):
        return [np.ptp(by_cycle("inhib", "Hidden", seed=s, **settings)[-50:]) for s in seeds]

    usual, fast = swings(), swings(hidden_tau=5, inhib_tau=2.5)
    assert max(usual) < 0.02
    assert np.median(fast) > 0.06
    claim = "Its swing in the last 50 cycles, %: as shipped/with time constants of 5 and 2.5"
    ours = shown(100 * np.mean([usual, fast], axis=1), 1)
    result("inhib", claim, ours=ours, source="fast units go on oscillating")
