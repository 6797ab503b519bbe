"""The lesson's claims. Nothing here is random."""

import pytest

import plusphase
from tests.support.seeds import quick_and_slow, shown


def answers(**settings):
    return plusphase.Simulation(plusphase.open_project("detector").set(settings)).test()


@quick_and_slow
def test_net_input_is_the_overlap_with_the_eight(result):
    found = answers()
    digits = found.events.pattern("Input")
    assert found.stats["net"] == pytest.approx(0.95 * digits @ digits[8] / 17, abs=1e-4)
    assert found.stats["net"][0] == pytest.approx(0.335, abs=5e-4)
    result("detector", "Net input for the 0", ours=shown(found.stats["net"][0], 3), source="0.335")


@quick_and_slow
def test_less_leak_lets_more_digits_through(result):
    textbook = {2: "8", 1.8: "5, 8 and barely 3", 1.5: "also 2, 6 and 9"}
    for leak, expected in (2.3, "8"), (2, "8"), (1.8, "358"), (1.5, "235689"):
        act = answers(g_leak=leak).stats["act"]
        firing = [digit for digit in range(10) if act[digit] > 0.05]
        assert "".join(map(str, firing)) == expected
        assert (act[3] < 0.5) == (leak > 1.5)
        ours = ", ".join(f"{digit} ({shown(act[digit])})" for digit in firing)
        claim = f"Digits that it answers at leak {leak}, with its activity"
        result("detector", claim, ours=ours, source=textbook.get(leak, ""))
