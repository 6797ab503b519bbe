import pytest

from plusphase import open_project


@pytest.fixture(scope="session")
def project():
    return open_project("model_and_task").set(epochs=5)
