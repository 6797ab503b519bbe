import numpy as np
import pytest

from plusphase.algorithms.receptive_fields import Field, field_weights


@pytest.mark.parametrize("shape", ["on_centre", "off_centre", "oriented"])
def test_excitation_sums_to_one_and_inhibition_to_its_share(shape):
    weights = field_weights(Field(field=shape, inhibition=0.7), (15, 12), (3, 2))
    assert weights.clip(0).sum(axis=1) == pytest.approx(1)
    assert weights.clip(max=0).sum(axis=1) == pytest.approx(-0.7)


def test_centre_surround_units_tile_the_sheet():
    weights = field_weights(Field(field="on_centre", field_size=1), (15, 10), (3, 2))
    rows, columns = np.divmod(weights.argmax(axis=1), 15)
    assert columns.tolist() == [2, 7, 12] * 2
    assert rows.tolist() == [2] * 3 + [7] * 3


def test_a_sheet_too_small_for_a_surround_gives_finite_weights():
    assert field_weights(Field(field="on_centre"), (1, 1), (1, 1)).tolist() == [[1]]
