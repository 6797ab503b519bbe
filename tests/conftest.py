import os
import shutil
import tempfile

import pytest
from hypothesis import HealthCheck, settings

# Hypothesis would otherwise fail a test for being slow on a busy machine.
settings.register_profile("no clock", deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("no clock")


def pytest_configure(config):
    """A folder in which the tests leave finished runs for each other. xdist's workers share it."""
    if not hasattr(config, "workerinput"):
        os.environ["PLUSPHASE_TEST_RUNS"] = folder = tempfile.mkdtemp(prefix="plusphase-runs-")
        config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))


@pytest.fixture
def bounded(name):
    """The runs of the shipped project `name` are cut short if it is large."""
    from tests.support.shipped import short_if_large

    with short_if_large(name):
        yield
