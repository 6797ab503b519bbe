from pathlib import Path

import pytest

SAMPLES = Path(__file__).parents[3] / "shared" / "samples"


@pytest.fixture
def samples():
    if not SAMPLES.is_dir():
        pytest.skip("files saved by PDP++ and emergent are expected in ../shared/samples")
    return SAMPLES
