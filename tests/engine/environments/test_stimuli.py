import numpy as np
import pytest

from plusphase.environments.stimuli import Stimulus


def sheet(**keys):
    return Stimulus(**keys).image((31, 21)).reshape(21, 31)


def test_a_spot_has_its_area_and_its_place():
    spot = sheet(size=8, x=5, y=-3)
    rows, columns = np.indices(spot.shape)
    assert spot.sum() == pytest.approx(16 * np.pi, rel=0.02)
    assert [np.average(each, weights=spot) for each in (columns, rows)] == pytest.approx([20, 7])
    assert not sheet(size=0).any()


def test_angles_run_anticlockwise_from_horizontal():
    assert sheet(shape="bar", size=3).sum(axis=1).tolist() == [0] * 9 + [31] * 3 + [0] * 9
    rising = sheet(shape="bar", angle=45)
    assert (rising[15, 20], rising[5, 20]) == (1, 0)


def test_dark_is_the_reverse():
    assert sheet(shape="edge", angle=30) + sheet(
        shape="edge", angle=30, dark=True
    ) == pytest.approx(1)
