"""The lesson's claims. Nothing here is random."""

import pytest

import plusphase


def answers(**settings):
    return plusphase.Simulation(plusphase.open_project("detector").set(settings)).test()


def test_net_input_is_the_overlap_with_the_eight():
    found = answers()
    digits = found.events.pattern("Input")
    assert found.stats["net"] == pytest.approx(0.95 * digits @ digits[8] / 17, abs=1e-4)
    assert found.stats["net"][0] == pytest.approx(0.335, abs=5e-4)


@pytest.mark.parametrize(("leak", "firing"), [(2.3, "8"), (2, "8"), (1.8, "358"), (1.5, "235689")])
def test_less_leak_lets_more_digits_through(leak, firing):
    act = answers(g_leak=leak).stats["act"]
    assert "".join(str(digit) for digit in range(10) if act[digit] > 0.05) == firing
    assert (act[3] < 0.5) == (leak > 1.5)
