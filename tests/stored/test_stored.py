"""What users stored with a release opens in every later one. The files here never change."""

from pathlib import Path

import numpy as np
import pytest

import plusphase
from plusphase.formats.tables import read_log

FOLDER = Path(__file__).parent / "format_1"


def test_a_project_and_its_weights_give_the_answers_that_they_gave():
    sim = plusphase.load(FOLDER / "parity.proj").load_weights(FOLDER / "parity.wts")
    answers = [[0.0, 0.0], [0.94, 0.002], [0.002, 0.941], [0.13, 0.622]]
    assert np.allclose(sim.test().act("Output"), answers, atol=0.01)


@pytest.mark.parametrize("name", ["epochs.csv", "epochs.dat"])
def test_logs_open(name):
    assert read_log((FOLDER / name).read_bytes(), name)["cnt_err"].tolist() == [3.0, 3.0, 3.0]
